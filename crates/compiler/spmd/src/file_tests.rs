//! Runs the pass that each file in `tests/passes` is named for, and compares with a snapshot.
//!
//! A pass works on the body of a function's `for_items`, and the function's first parameter is
//! scratch memory. To accept new output, run the tests with `INSTA_UPDATE=always`.

use heddle_abi::Target;
use heddle_ir::{Access, Block, Builder, Cast, Function, Op, Type};

use crate::analysis::dependence::{Dependence, OneSided};
use crate::analysis::effects::Effects;
use crate::analysis::stride::Shapes;
use crate::passes::cut_sections::section_ids;
use crate::passes::split_guards::Bounds;
use crate::passes::*;
use crate::rewrite::prepend;
use crate::team::{Scratch, Team};
use crate::widen::{Setting, widen};

#[test]
fn passes_give_the_recorded_code() {
    insta::glob!("../tests", "passes/*.hir", |path| {
        let pass = path.file_stem().unwrap().to_str().unwrap();
        let mut module = heddle_ir::parse(&std::fs::read_to_string(path).unwrap()).unwrap();
        for function in module.functions.values_mut() {
            match pass {
                "structure" => assert!(structure::structure(function)),
                _ => run_on_section(pass, function),
            }
            simplify::simplify(function, function.entry(), &Effects::default());
        }
        heddle_ir::verify(&module).unwrap();
        insta::with_settings!(
            { snapshot_path => "../tests/passes", prepend_module_to_snapshot => false, snapshot_suffix => "" },
            { insta::assert_snapshot!(pass, module) }
        );
    });
}

fn run_on_section(pass: &str, f: &mut Function) {
    let entry = f.entry();
    let section = f[entry].insts[0];
    let Op::ForItems(body) = f[section].op else { panic!("the function starts with `for_items`") };
    let [start, end] = [0, 3].map(|first| [0, 1, 2].map(|axis| f[section].args[first + axis]));
    let team = Team {
        ids: section_ids(f, body),
        start,
        end,
        size: [64, 4, 1].map(Some),
        group: None,
        capacity: 256,
        items: None,
    };
    let (effects, scratch) = (&Effects::default(), &mut Scratch::new(f.params()[0]));
    let dependence = &Dependence::new(f, body, effects, OneSided::Private);
    let width = if matches!(pass, "table" | "crowding") { 16 } else { 4 };
    let shapes = &Shapes::new(f, body, dependence, (0, width));
    match pass {
        "simplify" => {}
        "canonicalize" => canonicalize::canonicalize(f, body),
        "share_indices" => share_indices::share_indices(f, body),
        "expect" => expect::expect(f, body),
        "fuse_fences" => fuse_fences::fuse_fences(f, body),
        "peek" => peek::peek(f, body, effects),
        "carry_best" => carry_best::carry_best(f, body, effects),
        "merge_stores" => _ = merge_stores::merge_stores(f, body, effects, true),
        "expand_copies" => expand_copies::expand_copies(f, body),
        "split_vectors" => split_vectors::split_vectors(f, body),
        "classify_accesses" => classify_accesses::classify_accesses(f, body, &[], scratch),
        "prefetch" => prefetch::prefetch(f, body, shapes, f.params()[2]),
        "rebase" => rebase::rebase(f, body, dependence),
        "distribute" => {
            let loops = distribute::find_crowded_loops(f, body, 2, (dependence, effects));
            distribute::distribute(f, body, &loops, 2, dependence);
        }
        "unroll" => unroll::unroll(f, body, shapes),
        "combine_accesses" => combine_accesses::combine_accesses(f, body, shapes, effects, true),
        "free_barriers" => free_barriers::free_barriers(f, body, dependence, scratch),
        "interchange" => {
            for found in interchange::find_strided_loops(f, body, dependence, shapes) {
                interchange::interchange(f, body, &found, scratch);
            }
        }
        "place_private" => {
            let index = prepend(f, body, |b| b.cast(Cast::ZExt, team.ids[0], Type::I64));
            let owners = place_private::Owners { index, count: 64, interleave: true };
            place_private::place_private(f, body, owners, scratch);
        }
        "skip_padding" => skip_padding::skip_padding(f, &team, f.params()[1]),
        "jam_rows" => {
            let b = &mut Builder::new(f, entry);
            f[section].op = Op::ForItems(jam_rows::jam_rows(b, body, (1, 2), dependence, effects));
        }
        "cut_sections" => {
            cut_sections::cut_sections(
                emptied(f, entry),
                body,
                &team,
                (dependence, effects),
                scratch,
            );
        }
        "split_guards" => {
            let b = &mut emptied(f, entry);
            let guards =
                split_guards::split_guards(b, body, Bounds { start, end }, dependence, effects);
            for bound in [guards.interior, guards.hull]
                .iter()
                .flat_map(|it| [it.start[0], it.end[0], it.start[1], it.end[1]])
            {
                b.store(b.function.params()[0], bound, Access::aligned(4));
            }
        }
        "widen" | "escape" | "table" | "crowding" | "packed" => {
            let setting = Setting {
                axis: 0,
                width,
                is_packed: pass == "packed",
                may_escape: pass == "escape",
                shapes,
                effects,
                target: if pass == "packed" { Target::Avx512 } else { Target::Avx2 },
                small_buffers: true,
                crosses_objects: false,
                dummy: scratch.allocate(128, 128),
            };
            let first = [0; 3].map(|_| f.add_param(entry, Type::I32));
            widen(&mut emptied(f, entry), body, &setting, first, None);
        }
        _ => panic!("no pass is named {pass}"),
    }
}

fn emptied(function: &mut Function, block: Block) -> Builder<'_> {
    function[block].insts.clear();
    Builder::new(function, block)
}
