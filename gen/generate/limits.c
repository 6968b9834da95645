#include "generate/limits.h"

#include "support/memory.h"

#include <lauxlib.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#define TOO_LONG "ran longer than the limit of 2 s; does it loop?"

enum { MAX_SECONDS = 2, MAX_BYTES = 64 << 20 };

static size_t bytes_in_use;
static size_t byte_limit = SIZE_MAX;
static lua_State *running;
static char *last_words;
static volatile sig_atomic_t expired;

static void *allocate(void *user, void *block, size_t old_size, size_t size)
{
    (void)user;
    const size_t others = bytes_in_use - (block ? old_size : 0);
    if (size == 0) {
        free(block);
        bytes_in_use = others;
        return NULL;
    }
    void *resized =
        others + size > bytes_in_use && others + size > byte_limit ? NULL : realloc(block, size);
    bytes_in_use = resized ? others + size : bytes_in_use;
    return resized;
}

lua_State *limited_state_new(void)
{
    return allocated(lua_newstate(allocate, NULL));
}

static void stop_script(lua_State *lua, lua_Debug *where)
{
    lua_sethook(lua, NULL, 0, 0);
    // Blame the user's line, which sandbox.lua marks, not the generator's that it called.
    int level = 0;
    while (lua_getstack(lua, level, where) && lua_getinfo(lua, "S", where) &&
           strncmp(where->source, "=\1", 2) != 0) {
        level++;
    }
    luaL_where(lua, level);
    lua_pushliteral(lua, TOO_LONG);
    lua_concat(lua, 2);
    lua_error(lua);
}

// A hook cannot stop one long call into C, such as a pattern that backtracks, so a second expiry
// ends the process. Nothing has been written by then.
static void on_timer(int signal_number)
{
    (void)signal_number;
    if (expired) {
        _exit(write(STDERR_FILENO, last_words, strlen(last_words)) != 0);
    }
    expired = 1;
    lua_sethook(running, stop_script, LUA_MASKCOUNT, 1);
}

void limits_begin(lua_State *lua, const char *path)
{
    running = lua;
    last_words = format_text("%s: " TOO_LONG "\n", path);
    byte_limit = bytes_in_use + MAX_BYTES;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_interval = {1, 0}, .it_value = {MAX_SECONDS, 0}},
              NULL);
}

void limits_end(lua_State *lua)
{
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    lua_sethook(lua, NULL, 0, 0);
    byte_limit = SIZE_MAX;
    free(last_words);
    last_words = NULL;
}
