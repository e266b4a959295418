#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <iostream>

int main() {
    cl::Program program("kernel void square(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }", true);
    std::vector<int> values{1, 2, 3, 4};
    cl::Buffer buffer(values.begin(), values.end(), false);

    cl::KernelFunctor<cl::Buffer>(program, "square")(cl::EnqueueArgs(values.size()), buffer);
    cl::copy(buffer, values.begin(), values.end());
    std::cout << values[0] << ' ' << values[1] << ' ' << values[2] << ' ' << values[3] << '\n';
}
