%pair = type { i32, [2 x half] }

define %pair @aggregates(%pair %a, ptr %p, i1 %c) {
  %loaded = load %pair, ptr %p, align 8
  %inner = extractvalue %pair %loaded, 1
  %changed = insertvalue %pair %a, [2 x half] %inner, 1
  %chosen = select i1 %c, %pair %changed, %pair { i32 7, [2 x half] [half 1.0, half undef] }
  store %pair %chosen, ptr %p, align 8
  %again = call %pair @aggregates(%pair zeroinitializer, ptr null, i1 poison)
  ret %pair %again
}

define <4 x i32> @vectors(<3 x i32> %v, <1 x i32> %one, i32 %i) {
  %padded = shufflevector <3 x i32> %v, <3 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  %scalar = extractelement <1 x i32> %one, i32 0
  %first = insertelement <4 x i32> poison, i32 %scalar, i64 0
  %splat = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %two = shufflevector <1 x i32> %one, <1 x i32> <i32 5>, <2 x i32> <i32 1, i32 0>
  %sum = add nsw <4 x i32> %padded, <i32 1, i32 2, i32 3, i32 4>
  %mixed = or disjoint <4 x i32> %sum, <i32 8, i32 poison, i32 8, i32 8>
  %result = insertelement <4 x i32> %mixed, i32 0, i32 %i
  ret <4 x i32> %result
}

define i256 @widths(i24 %odd, float %x) {
  %wide = zext nneg i24 %odd to i256
  %masked = and i256 %wide, u0x500000000000000000000000000000003
  %less = fcmp nnan ule float %x, -0.0
  ret i256 %masked
}
