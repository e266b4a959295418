"""Real programs and libraries. Each function named here runs within `Platform.call`."""

from collections.abc import Callable
from functools import partial

from ..platforms import Bench
from ..report import Table
from . import clpeak, darktable, hashcat, libraries, network

# The benchmarks of one program share a home, so that its kernels are built once. The first
# results come first, and find it empty.
FIRST_RESULTS: dict[str, Callable[[], float]] = {
    "hashcat_first_result_s": hashcat.first_result,
    "darktable_first_result_s": darktable.first_result,
}
SPEEDS: dict[str, Callable[[], float]] = {
    "hashcat_md5_mhash_per_s": lambda: hashcat.rate(hashcat.MD5) / 1e6,
    "hashcat_sha256_mhash_per_s": lambda: hashcat.rate(hashcat.SHA256) / 1e6,
    "hashcat_bcrypt_hash_per_s": lambda: hashcat.rate(hashcat.BCRYPT),
    "clblast_sgemm_ms": libraries.sgemm,
    "clblast_sgemv_ms": libraries.sgemv,
    "clfft_ms": libraries.fft,
    "clpeak_float_gflop_per_s": partial(clpeak.rate, "--compute-sp"),
    "clpeak_bandwidth_gb_per_s": partial(clpeak.rate, "--global-bandwidth"),
    "darktable_export_ms": darktable.export,
    "tinygrad_network_ms": network.infer,
}


def run(bench: Bench) -> list[Table]:
    tables = Table("First result with an empty cache"), Table("Programs")
    for table, benchmarks in zip(tables, (FIRST_RESULTS, SPEEDS), strict=True):
        for name, measure in benchmarks.items():
            if bench.only.search(name):
                folder = bench.scratch / name.partition("_")[0]
                figures = {
                    platform.name: platform.call(folder / platform.name, measure)
                    for platform in bench.platforms
                }
                table.compare(name, figures, is_rate=name.endswith("_per_s"))
    return list(tables)
