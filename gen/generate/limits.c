#include "generate/limits.h"

#include "support/memory.h"

#include <lauxlib.h>
#include <math.h>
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

static double seconds_left(void)
{
    struct itimerval timer;
    getitimer(ITIMER_PROF, &timer);
    return (double)timer.it_value.tv_sec + (double)timer.it_value.tv_usec / 1e6;
}

static void set_seconds_left(double seconds)
{
    const struct timeval left = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_interval = {1, 0}, .it_value = left}, NULL);
}

// The arguments are seconds and bytes. It adds no time beyond `most_seconds`.
static int grant(lua_State *lua, double most_seconds)
{
    if (byte_limit != SIZE_MAX && !expired) {
        const double left = seconds_left();
        set_seconds_left(fmax(left, fmin(left + lua_tonumber(lua, 1), most_seconds)));
        byte_limit += (size_t)fmin(lua_tonumber(lua, 2), (double)(SIZE_MAX - byte_limit) / 2);
    }
    return 0;
}

static int extend_limits(lua_State *lua)
{
    return grant(lua, INFINITY);
}

// Time that was not needed cannot be saved up for a later loop.
static int refill_limits(lua_State *lua)
{
    return grant(lua, MAX_SECONDS);
}

void limits_install(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"extend_limits", extend_limits}, {"refill_limits", refill_limits}, {0}};
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(lua, -1, "host");
    luaL_setfuncs(lua, functions, 0);
    lua_pop(lua, 2);
}

void limits_begin(lua_State *lua, const char *path)
{
    running = lua;
    last_words = format_text("%s: " TOO_LONG "\n", path);
    byte_limit = bytes_in_use + MAX_BYTES;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
    set_seconds_left(MAX_SECONDS);
}

void limits_end(lua_State *lua)
{
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    lua_sethook(lua, NULL, 0, 0);
    byte_limit = SIZE_MAX;
    free(last_words);
    last_words = NULL;
}
