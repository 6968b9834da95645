// The Lua module `host`: the generator's only way to files.
#ifndef KILN_GEN_FILES_H
#define KILN_GEN_FILES_H

#include "support/memory.h"

#include <lua.h>

struct embedded_file {
    const char *name;
    const char *path; // In the source tree, for messages.
    const unsigned char *text;
};

// Ends with a null name.
extern const struct embedded_file embedded_files[];

struct files {
    const char *templates; // A folder whose files replace the built-in templates, or null.
    struct buffer read;    // The path of each file that was read, with a NUL after it.
};

// Makes `require` find the built-in modules, and `host`.
void files_install(lua_State *lua, struct files *files);

// Pushes the text of a user's file, or raises a Lua error.
void files_push(lua_State *lua, struct files *files, const char *path);

#endif
