#include "bake/baking.h"

#include "bake/log.h"
#include "bake/store.h"
#include "engines/table.h"
#include "support/workers.h"

#include <stdio.h>
#include <stdlib.h>

static const uint64_t cache_bytes = UINT64_C(1) << 30;

struct job {
    uint32_t program;
    struct kiln_bytes source;
    struct kiln_digest key;
};

struct jobs {
    struct baking *baking;
    struct job *list;
    size_t count;
};

kiln_status baking_choose_sources(const struct kiln_catalog *catalog,
                                  const struct destination *destination,
                                  struct kiln_target_list *targets)
{
    const struct kiln_identity identity = kiln_identity_of(&destination->device, NULL);
    *targets = kiln_identity_targets(catalog, KILN_TARGET_SOURCE, &identity);
    return targets->count > 0 ? KILN_OK
                              : KILN_INVALID("there is no source for %s; build the bundle with "
                                             "--source-only or --with-source",
                                             destination_label(destination));
}

static kiln_status compile_job(void *user, size_t number, struct buffer *result)
{
    const struct jobs *jobs = user;
    const struct job *job = &jobs->list[number];
    struct kiln_baked baked;
    const kiln_status status =
        destination_compile(jobs->baking->destination, &jobs->baking->source->catalog, job->program,
                            (const char *)job->source.data, &baked);
    KILN_TRY(kiln_classify_shortage(status));
    uint8_t *packed = compress_blob(&baked.blob, baked.stored);
    buffer_add(result, &baked, sizeof baked);
    buffer_add(result, packed, (size_t)baked.blob.stored_size);
    free(packed);
    free(baked.stored);
    return KILN_OK;
}

kiln_status baking_leave_out(struct baking *baking, uint32_t program)
{
    const struct kiln_catalog *catalog = &baking->source->catalog;
    if (baking->settings->is_strict || !kiln_program_is_dispensable(catalog, program)) {
        return KILN_DRIVER_ERROR;
    }
    char *note =
        format_text("note: left out the fast kernel %s, so its calls run more slowly: %s\n",
                    catalog->programs[program].name, kiln_last_error());
    buffer_add_text(&baking->notes, note);
    free(note);
    free(baking->baked[program].stored);
    baking->baked[program] = (struct kiln_baked){0};
    return KILN_OK;
}

static kiln_status record_failure(struct baking *baking, uint32_t program, kiln_status status)
{
    const struct kiln_program *record = &baking->source->catalog.programs[program];
    char *log = format_text("%s", kiln_last_error());
    struct logged_error first;
    const bool is_located = find_first_error(log, &first);
    kiln_set_error("%s%s", status == KILN_UNSUPPORTED ? "" : "it does not compile: ",
                   is_located ? first.cause : log);
    if (baking_leave_out(baking, program) == KILN_OK) {
        status = KILN_OK;
    } else {
        baking->failed = record;
        kiln_set_error("%s%scannot compile %s for %s:\n%s", record->origin,
                       *record->origin ? ": " : "", record->name,
                       destination_label(baking->destination), log);
    }
    free(first.text);
    free(log);
    return status;
}

static kiln_status collect_job(void *user, size_t number, kiln_status status,
                               struct kiln_bytes result)
{
    const struct jobs *jobs = user;
    struct baking *baking = jobs->baking;
    const struct job *job = &jobs->list[number];
    // Trouble with files is the machine's, and no reason to leave a kernel out.
    if (status == KILN_IO_ERROR) {
        return status;
    }
    if (status != KILN_OK) {
        return baking->settings->deadline > 0 ? KILN_OK
                                              : record_failure(baking, job->program, status);
    }
    struct kiln_baked *baked = memcpy(&baking->baked[job->program], result.data, sizeof *baked);
    const size_t size = result.size - sizeof *baked;
    baked->stored = memcpy(allocate_zeroed(size, 1), result.data + sizeof *baked, size);
    baking->compiled++;
    // A cache that cannot be written only makes the next build slower.
    if (baking->settings->cache) {
        kiln_store_put(baking->settings->cache, cache_bytes, job->key, baked);
    }
    return KILN_OK;
}

static kiln_status recall_or_queue(struct jobs *jobs, uint32_t index)
{
    struct baking *baking = jobs->baking;
    const struct destination *destination = baking->destination;
    const struct kiln_program *program = &baking->source->catalog.programs[index];
    if (program->needs_f64 && !destination->device.info.has_f64) {
        baking->lacking_f64++;
        return *program->origin == 0 ? KILN_OK
                                     : KILN_FAIL(KILN_UNSUPPORTED,
                                                 "%s: %s has no f64 arithmetic; remove the type, "
                                                 "or mark the entry optional = true",
                                                 program->origin, destination_label(destination));
    }
    if (!destination_suits(destination, program)) {
        return KILN_OK;
    }
    struct job job = {.program = index};
    KILN_TRY(kiln_blob_unpack(&baking->source->catalog.blobs[program->blob],
                              baking->source->stored[program->blob]->bytes, &job.source));
    const struct kiln_identity identity =
        kiln_identity_of(&destination->device, baking->settings->tag);
    job.key = kiln_bake_key(&identity, program, destination->device.info.max_group_size,
                            (const char *)job.source.data);
    kiln_digest_add(&job.key, &destination->tools, sizeof destination->tools);
    if (baking->settings->cache &&
        kiln_store_get(baking->settings->cache, job.key, &baking->baked[index])) {
        baking->cached++;
        free(job.source.data);
    } else {
        jobs->list[jobs->count++] = job;
    }
    return KILN_OK;
}

// Starting the longest jobs first keeps every process busy to the end.
static int longest_first(const void *a, const void *b)
{
    const size_t left = ((const struct job *)a)->source.size;
    const size_t right = ((const struct job *)b)->source.size;
    return (left < right) - (left > right);
}

kiln_status baking_run(struct baking *baking, int64_t target)
{
    const struct kiln_catalog *catalog = &baking->source->catalog;
    const uint32_t count = catalog->count[KILN_PROGRAMS];
    struct jobs jobs = {baking, allocate_zeroed(count, sizeof *jobs.list), 0};
    baking->baked = allocate_zeroed(count, sizeof *baking->baked);
    kiln_status status = KILN_OK;
    for (uint32_t at = 0; status == KILN_OK && at < count; at++) {
        if (target == ALL_TARGETS || catalog->programs[at].target == target) {
            status = recall_or_queue(&jobs, at);
        }
    }
    if (status == KILN_OK) {
        qsort(jobs.list, jobs.count, sizeof *jobs.list, longest_first);
        status = work_run(&(struct work){.count = jobs.count,
                                         .processes = baking->settings->jobs,
                                         .activity = "compiling",
                                         .deadline = baking->settings->deadline,
                                         .user = &jobs,
                                         .run = compile_job,
                                         .collect = collect_job,
                                         .waits_out_shortages = true});
    }
    if (baking->settings->cache && baking->compiled > 0) {
        kiln_store_trim(baking->settings->cache, cache_bytes);
    }
    for (size_t at = 0; at < jobs.count; at++) {
        free(jobs.list[at].source.data);
    }
    free(jobs.list);
    return status;
}

void baking_collect(const struct baking *baking, uint32_t target, const char *tag,
                    struct builder *bundle)
{
    const struct kiln_catalog *source = &baking->source->catalog;
    const struct kiln_identity identity = kiln_identity_of(&baking->destination->device, tag);
    struct builder binaries = {0};
    builder_add(&binaries, KILN_TARGETS,
                &(struct kiln_target){KILN_TARGET_BINARY, source->targets[target].profile});
    for (int at = 0; at < KILN_IDENTITY_KEYS; at++) {
        if (destination_records(baking->destination, kiln_identity_names[at])) {
            builder_add(&binaries, KILN_KEYS,
                        &(struct kiln_key){0, kiln_identity_names[at], identity.values[at]});
        }
    }
    uint32_t *added =
        allocate_zeroed(source->count[KILN_PROGRAMS], sizeof *added); // Each number, plus 1.
    for (uint32_t at = 0; at < source->count[KILN_KERNELS]; at++) {
        struct kiln_kernel kernel = source->kernels[at];
        const struct kiln_baked *baked = &baking->baked[kernel.program];
        if (kernel.target != target || !baked->stored) {
            continue;
        }
        if (!added[kernel.program]) {
            struct kiln_program program = source->programs[kernel.program];
            program.target = 0;
            program.origin = NULL;
            program.group = baked->group;
            program.blob = builder_add_blob(&binaries, &baked->blob, baked->stored);
            added[kernel.program] = builder_add(&binaries, KILN_PROGRAMS, &program) + 1;
        }
        kernel.target = 0;
        kernel.program = added[kernel.program] - 1;
        builder_add(&binaries, KILN_KERNELS, &kernel);
    }
    free(added);
    builder_merge_targets(bundle, &binaries, KILN_TARGET_BINARY);
    builder_free(&binaries);
}

void baking_free(struct baking *baking)
{
    for (uint32_t at = 0; baking->baked && at < baking->source->catalog.count[KILN_PROGRAMS];
         at++) {
        free(baking->baked[at].stored);
    }
    free(baking->baked);
    free(baking->notes.data);
}
