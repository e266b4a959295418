#pragma once

#include "llvm/IR/DerivedTypes.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

// Replaces some types, and rebuilds those that contain them.
struct TypeMap : llvm::ValueMapTypeRemapper {
  // What stands for `type` itself, or null if only its parts can change.
  virtual llvm::Type *replacement(llvm::Type *type) = 0;

  llvm::Type *remapType(llvm::Type *type) final {
    using namespace llvm;
    if (Type *replaced = replacement(type))
      return replaced;
    SmallVector<Type *> parts;
    for (Type *part : type->subtypes())
      parts.push_back(remapType(part));
    if (ArrayRef(parts) == type->subtypes())
      return type;
    if (auto *array = dyn_cast<ArrayType>(type))
      return ArrayType::get(parts[0], array->getNumElements());
    if (auto *vector = dyn_cast<VectorType>(type))
      return VectorType::get(parts[0], vector->getElementCount());
    if (auto *function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
  }
};
