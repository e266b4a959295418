// Drives CUDA through JCuda, in a virtual machine that depends on its own signal handlers.

import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUstream_flags.*;
import static jcuda.driver.JCudaDriver.*;

import java.util.concurrent.Semaphore;
import jcuda.*;
import jcuda.driver.*;

public class Client {
    static final int COUNT = 10_000;
    static final CUfunction scale = new CUfunction();

    public static void main(String[] arguments) throws Exception {
        succeed(cuInit(0));
        var device = new CUdevice();
        succeed(cuDeviceGet(device, 0));
        var context = new CUcontext();
        succeed(cuCtxCreate(context, 0, device));
        var module = new CUmodule();
        succeed(cuModuleLoad(module, arguments[0]));
        succeed(cuModuleGetFunction(scale, module, "scale"));

        expect(waitsForNullStream(CU_STREAM_DEFAULT), true);
        expect(waitsForNullStream(CU_STREAM_NON_BLOCKING), false);

        try {
            Object nothing = null;
            nothing.hashCode();
        } catch (NullPointerException caught) {
            succeed(cuCtxDestroy(context));
            System.out.println("done");
        }
    }

    // Launches a kernel in a new stream while a host function keeps the null stream busy.
    static boolean waitsForNullStream(int flags) throws Exception {
        var values = new float[COUNT];
        for (int i = 0; i < COUNT; i++) values[i] = i;
        var memory = new CUdeviceptr();
        succeed(cuMemAlloc(memory, COUNT * Sizeof.FLOAT));
        succeed(cuMemcpyHtoD(memory, Pointer.to(values), COUNT * Sizeof.FLOAT));
        var stream = new CUstream();
        succeed(cuStreamCreate(stream, flags));

        var gate = new Semaphore(0);
        succeed(cuLaunchHostFunc(new CUstream(), data -> gate.acquireUninterruptibly(), null));
        var parameters = Pointer.to(
            Pointer.to(memory), Pointer.to(new float[] {2.5f}), Pointer.to(new int[] {COUNT}));
        int blocks = COUNT / 256 + 1;
        succeed(cuLaunchKernel(scale, blocks, 1, 1, 256, 1, 1, 0, stream, parameters, null));
        for (int tries = 0; tries < 100 && cuStreamQuery(stream) != CUDA_SUCCESS; tries++)
            Thread.sleep(10);
        boolean waited = cuStreamQuery(stream) == CUDA_ERROR_NOT_READY;
        gate.release();

        succeed(cuStreamSynchronize(stream));
        succeed(cuMemcpyDtoH(Pointer.to(values), memory, COUNT * Sizeof.FLOAT));
        for (int i = 0; i < COUNT; i++) expect(values[i], i * 2.5f);
        succeed(cuStreamDestroy(stream));
        succeed(cuMemFree(memory));
        return waited;
    }

    static void succeed(int status) {
        expect(CUresult.stringFor(status), "CUDA_SUCCESS");
    }

    static void expect(Object seen, Object wanted) {
        if (!seen.equals(wanted)) throw new AssertionError(seen + " is not " + wanted);
    }
}
