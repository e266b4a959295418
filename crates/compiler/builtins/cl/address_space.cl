// Which space a generic pointer points into.

// The compiler answers these. Constant memory counts as global.
#for A in global local private
__attribute__((const)) bool __heddle_is_$A(const generic void *pointer);

// Clang makes `to_$A` a call of this.
$A void *__to_$A(generic void *pointer) {
    return __heddle_is_$A(pointer) ? ($A void *)pointer : 0;
}
#endfor

#for Q in _ const
BUILTIN cl_mem_fence_flags get_fence($Q generic void *pointer) {
    return __heddle_is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
#endfor
