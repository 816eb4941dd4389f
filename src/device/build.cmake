lull_embed(lull-objects ll_portable_prelude device/portable.cl)

find_path(LULL_OPENCL_INCLUDE CL/cl_ext.h)
if(LULL_OPENCL_INCLUDE)
  target_include_directories(lull-objects SYSTEM PRIVATE ${LULL_OPENCL_INCLUDE})
  target_sources(lull-objects PRIVATE device/opencl/devices.c device/opencl/fill.c
                 device/opencl/program.c
                 device/opencl/queue.c)
else()
  target_sources(lull-objects PRIVATE device/opencl/absent.c)
  lull_leave_out("OpenCL in the device layer" "no OpenCL headers")
endif()
