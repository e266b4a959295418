%point = type { i8, [4 x float], <3 x i32> }

@text = addrspace(2) constant [3 x i8] c"hi\00"
@table = addrspace(2) constant { i16, ptr addrspace(2), double, i128, [64 x i32] } { i16 -2, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @text, i64 1), double 1.0, i128 18446744073709551617, [64 x i32] zeroinitializer }
@lookup = private addrspace(1) constant [2 x <3 x i16>] [<3 x i16> <i16 1, i16 2, i16 3>, <3 x i16> <i16 4, i16 poison, i16 6>]
@tile = addrspace(3) global [16 x float] undef, align 16
@unused = addrspace(2) constant i32 1

define void @fields(ptr addrspace(1) %p, i32 %i, i64 %j, <2 x i32> %lanes) {
  %constant_last = getelementptr inbounds %point, ptr addrspace(1) %p, i32 %i, i32 1, i64 2
  %reordered = getelementptr inbounds %point, ptr addrspace(1) %p, i64 1, i32 1, i64 %j
  %rising = getelementptr inbounds nuw %point, ptr addrspace(1) %p, i64 1, i32 1, i64 %j
  %vector = getelementptr float, ptr addrspace(1) %p, <2 x i32> %lanes
  ret void
}

define i64 @symbols() {
  %first = load i16, ptr addrspace(2) @table
  %second = load i16, ptr addrspace(1) @lookup
  ret i64 ptrtoint (ptr addrspace(3) getelementptr inbounds (float, ptr addrspace(3) @tile, i64 3) to i64)
}
