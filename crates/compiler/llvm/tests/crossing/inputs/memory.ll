define void @blocks(ptr byval([3 x i16]) align 2 %own, ptr addrspace(1) %p, i8 %byte, i32 %n) {
  %array = alloca [100 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr %array)
  call void @llvm.memset.p0.i64(ptr align 4 %array, i8 0, i64 400, i1 false)
  call void @llvm.memset.p0.i64(ptr align 4 %array, i8 %byte, i64 7, i1 false)
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 8 %p, ptr align 4 %array, i64 8, i1 false)
  call void @llvm.memmove.p1.p0.i32(ptr addrspace(1) %p, ptr %own, i32 %n, i1 true)
  ret void
}

define i1 @atomics(ptr addrspace(3) %p) {
  %old = atomicrmw umax ptr addrspace(3) %p, i32 1 monotonic
  %seen = load atomic volatile i32, ptr addrspace(3) %p acquire, align 4
  fence syncscope("singlethread") seq_cst
  fence release
  %pair = cmpxchg ptr addrspace(3) %p, i32 %old, i32 %seen acq_rel monotonic
  %replaced = extractvalue { i32, i1 } %pair, 1
  ret i1 %replaced
}
