"""`heddle run --check` beside Oclgrind with its race detection, on the classic kernels made small."""

from functools import partial

from .launch import Launch, Sample
from .platforms import Bench, Failure, Platform
from .report import Figure, Table

OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"

# Each takes the place of the first line of a launch's header.
SIZES = {
    "binary_search": "n, queries = 1 << 12, 1 << 11",
    "bitonic_sort": "n = 1 << 10",
    "black_scholes": "n = 1 << 13",
    "blur_rgba": "w, h = 64, 32",
    "fft_256": "batches = 16",
    "flat_index": "w, h = 100, 150",
    "gemv_row_per_item": "rows, columns = 128, 256",
    "grid_stride": "n = 40_037",
    "histogram": "n = 1 << 15",
    "kmeans_assign": "n, dims, k = 1 << 7, 20, 24",
    "mandelbrot": "w, h = 48, 32",
    "monte_carlo": "n = 1 << 7",
    "nbody": "n = 256",
    "prefix_sum": "n = 1 << 12",
    "ray_trace": "w, h, n = 32, 24, 24",
    "saxpy": "n = 40_037",
    "sgemm_naive": "n = 32",
    "sgemm_tiled": "n = 32",
    "sha1_block": "n = 1 << 8",
    "softmax_rows": "rows, columns = 16, 1000",
    "spmv_csr": "rows = 1 << 11",
    "stencil_3d": "n = 6",
    "transpose": "w, h = 128, 96",
    "tree_reduce": "n = 1 << 12",
}


def run(bench: Bench) -> list[Table]:
    findings, vendors = bench.scratch / "findings", bench.scratch / "vendors"
    vendors.mkdir()
    (vendors / "oclgrind.icd").write_text(OCLGRIND)
    heddle = Platform("heddle", {"HEDDLE_CHECK_FINDINGS": str(findings)})
    oclgrind = Platform("oclgrind", {"OCL_ICD_VENDORS": str(vendors), "OCLGRIND_DATA_RACES": "1"})

    table = Table("With checks: run (ms)")
    for path in bench.kernel_files("classic/*.cl"):
        name = path.stem
        launch = Launch.read(path, SIZES[name])
        findings.write_text("")
        ours = heddle.call(bench.scratch / name / heddle.name, launch.sample)
        theirs = oclgrind.call(bench.scratch / name / oclgrind.name, partial(launch.sample, True))
        if findings.read_text():
            ours = Failure("reported")
        elif isinstance(ours, Sample) and isinstance(theirs, Sample):
            ours = ours if launch.agree(ours, theirs) else Failure("wrong")
        table.compare(name, {heddle.name: figure(ours), oclgrind.name: figure(theirs)})
    return [table]


def figure(result: Sample | Failure) -> Figure:
    return result if isinstance(result, Failure) else result.run_ms
