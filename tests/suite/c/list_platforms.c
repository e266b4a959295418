// Opens the library that the argument names, and prints the name of each platform that it finds.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *loader = dlopen(argv[argc - 1], RTLD_NOW);
    if (!loader)
        errx(1, "%s", dlerror());
    typeof(clGetPlatformIDs) *get_platforms = dlsym(loader, "clGetPlatformIDs");
    typeof(clGetPlatformInfo) *get_info = dlsym(loader, "clGetPlatformInfo");

    cl_platform_id platforms[8];
    cl_uint count = 0;
    get_platforms(8, platforms, &count);
    for (cl_uint i = 0; i < count && i < 8; i++) {
        char name[256] = "";
        get_info(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        puts(name);
    }
}
