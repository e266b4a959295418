"""What the threads of a warp or of a block do together."""

from . import add

# The whole warp, its halves side by side, and its odd lanes alone.
TEAMS = [
    "{} -1",
    "and.b32 t, lane, 16; shl.b32 t, 0xffff, t; {} t",
    "and.b32 t, lane, 1; setp.ne.u32 p, t, 0; @p {} 0xaaaaaaaa",
]

for team in TEAMS:
    for code, signature in [
        ("vote.sync.<all|any|uni>.pred d, <a|!a>,", "pred -> pred"),
        ("vote.sync.ballot.b32 d, <a|!a>,", "pred -> b32"),
        ("match.any.sync.b32 d, a,", "few -> b32"),
        ("redux.sync.<add|min|max>.<u32|s32> d, a,", "b32 -> b32"),
        ("redux.sync.<and|or|xor>.b32 d, a,", "b32 -> b32"),
        ("shfl.sync.bfly.b32 d|e, a, <2|6>, 31,", "b32 -> b32 pred"),
    ]:
        add(team.format(code), signature)
    # These are the same in some teams and not in others.
    alike = "div.u32 v, row, 48; setp.eq.u32 q, v, 1; cvt.u64.u32 u, v; shl.b64 u, u, 40; "
    add(alike + team.format("vote.sync.<all|any|uni>.pred d, q,"), "-> pred")
    add(alike + team.format("match.any.sync.b64 d, u,"), "-> b32")
    add(alike + team.format("match.all.sync.<b32 d|b32 _>|e, v,"), "-> b32 pred")
    add(alike + team.format("match.all.sync.b64 d|e, u,"), "-> b32 pred")

SHUFFLE = "shfl.sync.<up|down|bfly|idx>.b32"
add(f"{SHUFFLE} d|e, a, b, c, -1", "b32 count b32 -> b32 pred")
add(f"{SHUFFLE} d|e, a, <1|13>, <0|31|0x1800|0x181f>, -1", "b32 count b32 -> b32 pred")
add(f"{SHUFFLE} d, a, b, 0x101f, -1", "b32 count b32 -> b32")
add("bar.warp.sync -1; activemask.b32 d", "-> b32")

EXCHANGE = (
    "st.shared.b32 [slot], a; {barrier}; mov.u32 t, %tid.x; xor.b32 t, t, {partner};"
    " mov.u32 v, tile; mad.lo.u32 t, t, 16, v; ld.shared.b32 d, [t]; bar.sync 0"
)
for barrier, partner in [
    ("<bar|bar.cta|barrier|barrier.cta>.sync <0|15>", 101),
    ("barrier.sync.aligned 3, 128", 101),
    ("bar.warp.sync -1", 21),
    ("mov.u32 t, %tid.x; shr.u32 t, t, 6; add.u32 t, t, 1; <bar|barrier>.sync t, 64", 45),
]:
    add(EXCHANGE.format(barrier=barrier, partner=partner), "b32 -> b32")

add(
    "st.shared.b32 [slot], a; mov.u32 t, %tid.x; setp.lt.u32 p, t, 64;"
    " @p barrier.arrive 4, 128; @!p barrier.sync 4, 128; @!p ld.shared.b32 d, [slot+-1024];"
    " barrier.sync 0",
    "b32 -> b32",
)
for vote in "mov.pred p, a", "setp.lt.u32 p, row, 128":
    add(f"{vote}; <bar|barrier>.red.popc.u32 d, 0, <p|!p>", "pred -> b32")
    add(f"{vote}; bar.red.<and|or>.pred d, 1, <p|!p|128, p>", "pred -> pred")
add("mov.u32 t, %tid.x; shr.u32 t, t, 6; bar.red.popc.u32 d, t, 64, a; bar.sync 5", "pred -> b32")

# All the threads of a block update one word.
for update, k in [
    ("<add.u32|min.s32|max.u32|xor.b32> [tile], a", "b32"),
    ("<inc|dec>.u32 [tile], 50", "b32"),
]:
    add(
        f"st.shared.b32 [slot], 7; bar.sync 0; red.shared.{update}; bar.sync 0;"
        " ld.shared.b32 d, [tile]; bar.sync 0",
        f"{k} -> {k}",
    )

# Before compute capability 7.0, these had no mask.
add("shfl.<up|down|bfly|idx>.b32 d|e, a, 3, <0x1800|31>", "b32 -> b32 pred", target="sm_60")
add("vote.<all|any|uni>.pred d, a; vote.ballot.b32 e, !a", "pred -> pred b32", target="sm_60")

# A thread alone takes a barrier object through its phases.
add(
    "mbarrier.init.shared.b64 [slot], 5;"
    " mbarrier.<arrive|arrive_drop>.noComplete.shared.b64 u, [slot], 3;"
    " mbarrier.arrive.noComplete.shared.b64 u, [slot], 1; mbarrier.pending_count.b64 d, u;"
    " mbarrier.test_wait.shared.b64 e, [slot], u; mbarrier.arrive.shared.b64 _, [slot];"
    " mbarrier.test_wait.parity.shared.b64 f, [slot], 0;"
    " mbarrier.arrive.noComplete.shared.b64 u, [slot], 1; mbarrier.pending_count.b64 g, u;"
    " mbarrier.inval.shared.b64 [slot]",
    "few -> b32 pred pred b32",
)
add(
    "mov.u32 t, %tid.x; setp.eq.u32 q, t, 0; @q mbarrier.init.shared.b64 [tile], 128; bar.sync 0;"
    " st.global.b32 [cell], a; membar.gl; <st.shared.b32 [slot+8], a"
    "|cp.async.ca.shared.global [slot+8], [cell], 4; cp.async.mbarrier.arrive.shared.b64 [tile]>;"
    " mbarrier.arrive.shared.b64 u, [tile];"
    " wait: mbarrier.test_wait.shared.b64 p, [tile], u; @!p bra wait;"
    " xor.b32 t, t, 77; mov.u32 v, tile; mad.lo.u32 t, t, 16, v; ld.shared.b32 d, [t+8];"
    " bar.sync 0; @q mbarrier.inval.shared.b64 [tile]; bar.sync 0",
    "b32 -> b32",
)
