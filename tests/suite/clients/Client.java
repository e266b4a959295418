// Drives OpenCL through JOCL, in a virtual machine that depends on its own signal handlers.

import static org.jocl.CL.*;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jocl.*;

public class Client {
    static final String SOURCE =
        "kernel void square(global int *v) { int i = get_global_id(0); v[i] *= v[i]; }";

    public static void main(String[] arguments) throws Exception {
        setExceptionsEnabled(true);
        var platforms = new cl_platform_id[1];
        clGetPlatformIDs(1, platforms, null);
        var name = new byte[256];
        clGetPlatformInfo(platforms[0], CL_PLATFORM_NAME, name.length, Pointer.to(name), null);
        expect(new String(name).trim(), "Heddle");

        var devices = new cl_device_id[1];
        clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
        var context = clCreateContext(null, 1, devices, null, null, null);
        var properties = new cl_queue_properties();
        properties.addProperty(CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE);
        var queue = clCreateCommandQueueWithProperties(context, devices[0], properties, null);
        var flags = new long[1];
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, Sizeof.cl_long, Pointer.to(flags), null);
        expect(flags[0], CL_QUEUE_PROFILING_ENABLE);

        runAKernelWithACallback(context, queue);
        catchNullDereferences();
        System.out.println("done");
    }

    static void runAKernelWithACallback(cl_context context, cl_command_queue queue) throws Exception {
        var program = clCreateProgramWithSource(context, 1, new String[] {SOURCE}, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        var kernel = clCreateKernel(program, "square", null);
        int[] values = IntStream.range(0, 40000).toArray();
        long size = Sizeof.cl_int * values.length;
        var buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, Pointer.to(values), null);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));

        // The gate holds the launch back until it has its callback.
        cl_event[] gate = {clCreateUserEvent(context, null)};
        var launch = new cl_event();
        long[] global = {values.length};
        clEnqueueNDRangeKernel(queue, kernel, 1, null, global, null, 1, gate, launch);
        var called = new CompletableFuture<Integer>();
        clSetEventCallback(launch, CL_COMPLETE, (event, status, data) -> called.complete(status), null);
        clFlush(queue);
        clSetUserEventStatus(gate[0], CL_COMPLETE);
        expect(called.get(), CL_COMPLETE);

        clEnqueueReadBuffer(queue, buffer, true, 0, size, Pointer.to(values), 0, null, null);
        expect(Arrays.equals(values, IntStream.range(0, values.length).map(i -> i * i).toArray()), true);
    }

    // Compiled Java finds a null by the fault that it causes, so run long enough to be compiled.
    static void catchNullDereferences() {
        int[] present = {1};
        int sum = 0, caught = 0;
        for (int i = 1; i <= 5_000_000; i++) {
            try {
                sum += first(i % 1_000_000 == 0 ? null : present);
            } catch (NullPointerException expected) {
                caught++;
            }
        }
        expect(sum, 4_999_995);
        expect(caught, 5);
    }

    static int first(int[] values) {
        return values[0];
    }

    static void expect(Object actual, Object expected) {
        if (!actual.equals(expected))
            throw new AssertionError("expected " + expected + ", got " + actual);
    }
}
