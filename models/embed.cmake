# Writes a row for each file of this directory, which src/nn/built_in.c includes. The hash is there so
# that a compiler cache notices a retrained model.
file(GLOB model_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.h5)
set(model_rows "")
foreach(path ${model_files})
  cmake_path(GET path STEM name)
  file(MD5 "${path}" hash)
  file(SIZE "${path}" size)
  string(APPEND model_rows
         "{\"${name}\", ${size}, (const unsigned char[]){ /* ${hash} */\n#embed \"${path}\"\n}},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
endforeach()
file(CONFIGURE OUTPUT models/built_in_models.h CONTENT "@model_rows@" @ONLY)
set_property(SOURCE src/nn/built_in.c APPEND PROPERTY INCLUDE_DIRECTORIES
             ${PROJECT_BINARY_DIR}/models)
