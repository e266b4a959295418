"""Asks whichever libcuda.so.1 is found how it behaves.

Each topic is a script that prints its questions, which are pieces of its own source, with their
answers. `TOPIC.txt` holds what NVIDIA's driver 580 answered on an H200. To record a topic again,
run `python3 TOPIC.py > TOPIC.txt` on a machine with a GPU.
"""

import ast
import ctypes as c
import faulthandler
import functools
import os
import sys
import threading
import time
import traceback
from pathlib import Path

library = c.CDLL("libcuda.so.1")
IMAGES = Path(__file__).parents[4] / "crates/application/fatbin/tests/images"
NULL, LEGACY, PER_THREAD = 0, 1, 2
NON_BLOCKING = 1
# As an argument, each of these types stands for the address of a result.
HANDLE, INT, SIZE, FLOAT, TEXT = c.c_void_p, c.c_int, c.c_uint64, c.c_float, c.c_char_p
HEADER = ".version 7.0\n.target sm_52\n.address_size 64\n"
KERNELS = f"""{HEADER}
.visible .global .u32 seed = 41;
.visible .const .u32 table[3] = {{1, 2, 3}};
.global .u32 hidden;
.visible .global .attribute(.managed) .u32 both = 9;
.extern .shared .align 4 .b8 dynamic[];
.visible .entry nothing() {{ ret; }}
.visible .entry add(.param .u64 out, .param .u32 value) {{
    .reg .b32 %r<2>; .reg .b64 %a;
    ld.param.u64 %a, [out]; ld.param.u32 %r0, [value];
    atom.global.add.u32 %r1, [%a], %r0;
    ret;
}}
.visible .entry mixed(.param .u8 a, .param .u64 out, .param .u16 b, .param .align 8 .b8 s[16]) {{
    .reg .b32 %r<4>; .reg .b64 %a;
    ld.param.u64 %a, [out];
    ld.param.u8 %r0, [a]; ld.param.u16 %r1, [b]; ld.param.u32 %r2, [s+12];
    st.global.u32 [%a], %r0; st.global.u32 [%a+4], %r1; st.global.u32 [%a+8], %r2;
    ret;
}}
.visible .entry variables(.param .u64 out) {{
    .reg .b32 %r<2>; .reg .b64 %a;
    ld.param.u64 %a, [out]; ld.global.u32 %r0, [seed]; ld.const.u32 %r1, [table+8];
    st.global.u32 [%a], %r0; st.global.u32 [%a+4], %r1; st.global.u32 [hidden], %r1;
    ret;
}}
.visible .entry shares(.param .u64 out) {{
    .shared .align 4 .b8 fixed[1024];
    .reg .b32 %r<2>; .reg .b64 %a;
    ld.param.u64 %a, [out]; mov.u32 %r0, %dynamic_smem_size;
    st.volatile.shared.u32 [fixed+1020], %r0; ld.volatile.shared.u32 %r1, [fixed+1020];
    st.global.u32 [%a], %r1;
    ret;
}}
.visible .entry bounded() .maxntid 64, 1, 1 {{ ret; }}
.visible .entry exact() .reqntid 8, 4, 1 {{ ret; }}
.visible .entry spins(.param .u64 flag) {{
    .reg .b32 %r; .reg .b64 %a; .reg .pred %p;
    ld.param.u64 %a, [flag];
again:
    ld.volatile.global.u32 %r, [%a]; setp.eq.u32 %p, %r, 0;
    @%p bra again;
    ret;
}}
.visible .entry traps() {{ trap; }}
""".encode()
HostFunction = c.CFUNCTYPE(None, c.c_void_p)
Callback = c.CFUNCTYPE(None, c.c_void_p, c.c_int, c.c_void_p)


class Handle(int):
    """A handle or an address. It is shown as the name of a variable that holds it."""


def call(name, *arguments):
    """Returns the status, with the results if it is 0 and there are any."""
    results = {i: kind() for i, kind in enumerate(arguments) if isinstance(kind, type)}
    passed = [c.c_int64(value) if isinstance(value, int) else value for value in arguments]
    status = library[name](
        *(c.byref(results[i]) if i in results else v for i, v in enumerate(passed))
    )
    values = [Handle(r.value or 0) if type(r) is HANDLE else r.value for r in results.values()]
    return (status, *values) if values and status == 0 else status


def succeed(name, *arguments):
    """Returns the first result of a call that must succeed."""
    answer = call(name, *arguments)
    assert answer == 0 or isinstance(answer, tuple), f"{name} returned {answer}"
    return answer and answer[1]


class Calls:
    def __init__(self, how):
        self.how = how

    def __getattr__(self, name):
        return lambda *arguments: self.how(f"cu{name}", *arguments)


cu, must = Calls(call), Calls(succeed)


@functools.cache
def questions_by_line(path):
    calls = (node for node in ast.walk(ast.parse(Path(path).read_text())) if type(node) is ast.Call)
    return {call.lineno: call.args for call in calls if ast.unparse(call.func) == "ask"}


def ask(*answers):
    caller = sys._getframe(1)
    names = {v: name for name, v in reversed(caller.f_locals.items()) if type(v) is Handle}

    def show(value):
        if type(value) is Handle:
            return "null" if value == 0 else names.get(value, "something")
        return f"({', '.join(map(show, value))})" if type(value) in (tuple, list) else repr(value)

    questions = questions_by_line(caller.f_code.co_filename)[caller.f_lineno]
    for question, answer in zip(questions, answers, strict=True):
        print(ast.unparse(question), "->", show(answer), flush=True)


def alone(questions):
    """Asks the questions at once, in a process of their own."""
    print(f"# {questions.__name__}", flush=True)
    if os.fork() == 0:
        faulthandler.dump_traceback_later(40, exit=True)
        try:
            questions()
        except Exception:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    if status := os.wait()[1]:
        print(f"ended with status {status}", flush=True)


def start():
    must.Init(0)
    context = must.DevicePrimaryCtxRetain(HANDLE, 0)
    must.CtxSetCurrent(context)
    return context


def new_stream(flags=0):
    return must.StreamCreate(HANDLE, flags)


def new_event(flags=0):
    return must.EventCreate(HANDLE, flags)


def zeros(size):
    memory = must.MemAlloc_v2(HANDLE, size)
    must.MemsetD8_v2(memory, 0, size)
    must.CtxSynchronize()
    return memory


def read(memory, size):
    host = c.create_string_buffer(size)
    must.MemcpyDtoH_v2(host, memory, size)
    return host.raw


def words(memory, count=1):
    return list(memoryview(read(memory, 4 * count)).cast("I"))


def array(kind, *values):
    return (kind * len(values))(*values)


def kernels(*names):
    module = must.ModuleLoadData(HANDLE, KERNELS)
    return [must.ModuleGetFunction(HANDLE, module, name.encode()) for name in names]


def pointers_to(values):
    pointers = array(HANDLE, *map(c.addressof, values))
    pointers.values = values
    return pointers


def launch(kernel, *values, on=NULL, grid=(1, 1, 1), block=(1, 1, 1), shared=0, by="LaunchKernel"):
    values = [SIZE(value) if isinstance(value, int) else value for value in values]
    return call(f"cu{by}", kernel, *grid, *block, shared, on, pointers_to(values), None)


def in_thread(work):
    results = []
    thread = threading.Thread(target=lambda: results.append(work()))
    thread.start()
    thread.join()
    return results[0]


def soon(happened):
    deadline = time.monotonic() + 0.5
    while not happened() and time.monotonic() < deadline:
        time.sleep(0.002)
    return bool(happened())


def while_held(stream, look, seconds=5):
    """Returns what `look` sees while a host function keeps the stream busy."""
    begun, release, over = (threading.Event() for _ in range(3))
    gate = HostFunction(lambda _: (begun.set(), release.wait(seconds), over.set(), None)[-1])
    must.LaunchHostFunc(stream, gate, None)
    # Otherwise a host function of another stream could come first. The stream may itself be held.
    begun.wait(seconds / 5)
    seen = look()
    outlasted = over.is_set()
    release.set()
    over.wait()
    cu.CtxSynchronize()
    return (seen, "blocks") if outlasted else seen


def beside(stream, work):
    """Says whether `work` waits for a busy stream."""
    return while_held(stream, work, 0.4)


def progress(stream, record=cu.EventRecord):
    event = new_event()
    assert record(event, stream) == 0
    return "runs" if soon(lambda: cu.EventQuery(event) == 0) else "waits"
