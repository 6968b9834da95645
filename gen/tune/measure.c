#include "tune/measure.h"

#include "base/numbers.h"
#include "generate/constants.h"
#include "generate/records.h"
#include "support/output.h"
#include "support/stopwatch.h"
#include "support/workers.h"
#include "tune/pipelines.h"
#include "tune/trial.h"

#include <lauxlib.h>
#include <stdio.h>
#include <stdlib.h>

struct tuner {
    struct generator *generator;
    const struct destination *destination;
    const struct bake_settings *settings;
    kiln_bundle *bundle;
    struct trial *trials;
};

// The arguments of `measure`.
enum { VARIANTS = 1, TRIALS = 2 };

static void text_field(lua_State *lua, const char *name, char *text, size_t capacity)
{
    lua_getfield(lua, -1, name);
    snprintf(text, capacity, "%s", luaL_checkstring(lua, -1));
    lua_pop(lua, 1);
}

static void read_trial(lua_State *lua, struct trial *trial)
{
    int64_t values[KILN_MAX_RANK];
    text_field(lua, "op", trial->op, sizeof trial->op);
    text_field(lua, "tag", trial->tag, sizeof trial->tag);
    if (!*trial->op) {
        return;
    }
    text_field(lua, "strategy", trial->strategy, sizeof trial->strategy);
    trial->output_type = (kiln_type)integer_field(lua, "output");
    lua_getfield(lua, -1, "options");
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        struct trial_option *option = &trial->options[trial->option_count++];
        snprintf(option->name, sizeof option->name, "%s", lua_tostring(lua, -2));
        lua_pushvalue(lua, -3);
        option->count = (size_t)list_field(lua, option->name, option->items);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    lua_getfield(lua, -1, "inputs");
    for (; lua_rawgeti(lua, -1, (lua_Integer)trial->input_count + 1) != LUA_TNIL; lua_pop(lua, 1)) {
        kiln_desc *desc = &trial->inputs[trial->input_count++];
        const int32_t rank = list_field(lua, "shape", values);
        *desc = kiln_desc_make((kiln_type)integer_field(lua, "type"), rank, values);
        desc->step = 1;
    }
    lua_pop(lua, 2);
}

// All variants go in one bundle, each under a tag of its own.
static kiln_status bake_variants(lua_State *lua, const struct tuner *tuner, struct buffer *bytes)
{
    struct builder source = {0};
    struct builder bundle = {0};
    for (lua_Integer at = 1; lua_rawgeti(lua, VARIANTS, at) != LUA_TNIL; at++, lua_pop(lua, 2)) {
        char tag[32];
        text_field(lua, "tag", tag, sizeof tag);
        lua_getfield(lua, -1, "programs");
        read_programs(
            lua, &source,
            builder_add(&source, KILN_TARGETS, &(struct kiln_target){KILN_TARGET_SOURCE, tag}));
    }
    struct baking baking = {
        .source = &source, .destination = tuner->destination, .settings = tuner->settings};
    kiln_status status = baking_run(&baking, ALL_TARGETS);
    if (status == KILN_OK) {
        status = *tuner->trials[0].op
                     ? builder_merge_ops(&bundle, &tuner->generator->source)
                     : builder_merge_declarations(&bundle, &tuner->generator->source);
    }
    for (uint32_t target = 0; status == KILN_OK && target < source.catalog.count[KILN_TARGETS];
         target++) {
        baking_collect(&baking, target, source.catalog.targets[target].profile, &bundle);
    }
    status = status == KILN_OK ? builder_serialise(&bundle, bytes) : status;
    baking_free(&baking);
    builder_free(&bundle);
    builder_free(&source);
    return status;
}

static kiln_status run_pipelines(const struct tuner *tuner, const char *tag, double *gbps,
                                 struct buffer *busy)
{
    kiln_context *context = NULL;
    kiln_context *trusted = NULL;
    KILN_TRY(trial_open_context(tuner->destination, tuner->bundle, REFERENCE_TAG, &trusted));
    kiln_status status = trial_open_context(tuner->destination, tuner->bundle, tag, &context);
    if (status == KILN_OK) {
        status = time_pipelines(context, trusted, &tuner->settings->choices, gbps, busy);
        kiln_context_destroy(context);
    }
    kiln_context_destroy(trusted);
    return status;
}

// The result is the busy strategies, and then the speed.
static kiln_status run_trial(void *user, size_t job, struct buffer *result)
{
    const struct tuner *tuner = user;
    const struct trial *trial = &tuner->trials[job];
    double gbps = 0;
    KILN_TRY(*trial->op ? trial_run(tuner->destination, tuner->bundle, trial, &gbps)
                        : run_pipelines(tuner, trial->tag, &gbps, result));
    buffer_add(result, &gbps, sizeof gbps);
    return KILN_OK;
}

static kiln_status record_trial(void *user, size_t job, kiln_status status,
                                struct kiln_bytes result)
{
    lua_State *lua = ((const struct tuner *)user)->generator->lua;
    lua_rawgeti(lua, TRIALS, (lua_Integer)job + 1);
    if (status == KILN_OK) {
        double gbps = 0;
        memcpy(&gbps, result.data + result.size - sizeof gbps, sizeof gbps);
        lua_pushlstring(lua, (const char *)result.data, result.size - sizeof gbps);
        lua_setfield(lua, -2, "busy");
        lua_pushnumber(lua, gbps);
    } else {
        lua_pushstring(lua,
                       status == KILN_MISSING_KERNEL ? "it does not compile" : kiln_last_error());
    }
    lua_setfield(lua, -2, status == KILN_OK ? "gbps" : "failure");
    lua_pop(lua, 1);
    return KILN_OK;
}

// measure(variants, trials) gives each trial that there was time for a `gbps` and its `busy`
// strategies, or a `failure`. It returns whether time is left. Either all run pipelines, or none.
static int measure(lua_State *lua)
{
    struct tuner *tuner = lua_touserdata(lua, lua_upvalueindex(1));
    const size_t count = lua_rawlen(lua, TRIALS);
    tuner->trials = lua_newuserdatauv(lua, count * sizeof *tuner->trials, 0);
    memset(tuner->trials, 0, count * sizeof *tuner->trials);
    for (size_t at = 0; at < count; at++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, TRIALS, (lua_Integer)at + 1);
        read_trial(lua, &tuner->trials[at]);
    }
    struct buffer bytes = {0};
    kiln_status status = bake_variants(lua, tuner, &bytes);
    if (status == KILN_OK && seconds_now() < tuner->settings->deadline) {
        status = kiln_bundle_open_memory(bytes.data, bytes.size, &tuner->bundle);
        if (status == KILN_OK) {
            status = work_run(&(struct work){.count = count,
                                             .processes = 1,
                                             .activity = "timing",
                                             .deadline = tuner->settings->deadline,
                                             .user = tuner,
                                             .run = run_trial,
                                             .collect = record_trial});
            kiln_bundle_destroy(tuner->bundle);
        }
    }
    free(bytes.data);
    lua_pushboolean(lua, seconds_now() < tuner->settings->deadline);
    return status == KILN_OK ? 1 : luaL_error(lua, "%s", kiln_last_error());
}

static void push_device(lua_State *lua, const struct tuner *tuner)
{
    const kiln_device_info *info = &tuner->destination->device.info;
    const bool cpu = info->kind == KILN_DEVICE_CPU;
    const char *const texts[][2] = {{"kind", cpu ? "cpu" : "gpu"},
                                    {"vendor", info->vendor},
                                    {"device", info->name},
                                    {"driver", info->driver_version}};
    lua_newtable(lua);
    for (size_t at = 0; at < KILN_COUNT(texts); at++) {
        lua_pushstring(lua, texts[at][1]);
        lua_setfield(lua, -2, texts[at][0]);
    }
    // Several times the largest caches, so that memory is what gets measured.
    lua_pushinteger(lua, kiln_min((cpu ? 64 : 256) << 20, (int64_t)info->max_tensor_bytes / 4));
    lua_setfield(lua, -2, "trial_bytes");
    lua_pushinteger(lua, (lua_Integer)tuner->settings->jobs);
    lua_setfield(lua, -2, "jobs");
    lua_pushinteger(lua, info->max_group_size);
    lua_setfield(lua, -2, "max_group");
    lua_pushboolean(lua, tuner->settings->choices.count > 0);
    lua_setfield(lua, -2, "has_probe");
    lua_pushboolean(lua, (int)info->has_f64);
    lua_setfield(lua, -2, "has_f64");
}

kiln_status tune_device(struct generator *generator, const struct destination *destination,
                        const struct bake_settings *settings, const char *path)
{
    struct tuner tuner = {.generator = generator, .destination = destination, .settings = settings};
    lua_State *lua = generator->lua;
    struct kiln_target_list targets;
    KILN_TRY(choices_check(&settings->choices, &generator->source.catalog));
    KILN_TRY(baking_choose_sources(&generator->source.catalog, destination, &targets));
    lua_pushinteger(lua, targets.items[0]);
    push_device(lua, &tuner);
    lua_pushlightuserdata(lua, &tuner);
    lua_pushcclosure(lua, measure, 1);
    KILN_TRY(generator_call(generator, "tune", 3));
    struct kiln_bytes table;
    table.data = (uint8_t *)lua_tolstring(lua, -1, &table.size);
    return output_write(path, &table, 1);
}
