declare i64 @__heddle_global_id(i32)
declare void @__heddle_barrier()
declare i32 @__heddle_print(ptr addrspace(2), ptr)

define i64 @kernel(i64 %n) !dbg !3 {
entry:
  %id = call i64 @__heddle_global_id(i32 1), !dbg !4
  %bad = icmp eq i64 %id, %n
  br i1 %bad, label %fail, label %loop, !prof !5
dead:
  br label %loop
done:
  %both = phi i64 [ %next, %twice ], [ %next, %twice ]
  %printed = call i32 @__heddle_print(ptr addrspace(2) null, ptr null)
  ret i64 %both
loop:
  %i = phi i64 [ 0, %entry ], [ 9, %dead ], [ %next, %loop ]
  call void @__heddle_barrier()
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %twice
twice:
  br i1 %bad, label %done, label %done
fail:
  call void @llvm.trap()
  unreachable
}

define void @never() {
  unreachable
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "kernel.cl", directory: "")
!3 = distinct !DISubprogram(name: "kernel", file: !2, unit: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 12, scope: !3)
!5 = !{!"branch_weights", !"expected", i32 1, i32 2000}
