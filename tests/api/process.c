// What an application's process may do to the library: fork, run out of memory, change its locale.
#include "support/tensors.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

DEVICE_SUITE(process);

static bool names_the_fork(kiln_status status)
{
    return status == KILN_INVALID_STATE && strstr(kiln_last_error(), "fork");
}

Test(process, a_forked_child_gets_errors_and_does_not_hang)
{
    kiln_tensor *tensor = tensor_of(DESC(KILN_F32, 2), VALUES(2, 3));
    const pid_t child = fork();
    if (child == 0) {
        float values[2];
        size_t count = 0;
        kiln_context *context = NULL;
        const kiln_context_options options = fixture_options();
        alarm(20);
        _exit(!(names_the_fork(multiply(fixture.queue, tensor, tensor, tensor)) &&
                names_the_fork(kiln_tensor_read(tensor, fixture.queue, values, sizeof values)) &&
                names_the_fork(kiln_device_count(&count)) &&
                names_the_fork(kiln_context_create(&options, &context)) &&
                names_the_fork(kiln_context_destroy(fixture.context))));
    }
    int how = -1;
    cr_assert(waitpid(child, &how, 0) == child);
    cr_expect(how == 0);
    OK(multiply(fixture.queue, tensor, tensor, tensor));
    EXPECT_HOLDS(tensor, 4, 9);
    DESTROY(tensor);
}

static rlim_t address_space_in_use(void)
{
    char line[64] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    cr_assert(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtoul(line, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

Test(process, a_limit_on_memory_gives_an_error_and_no_abort)
{
    enum { ROOM = 256 << 20, MOST = 400 };
    kiln_device_info device;
    OK(kiln_context_get_device(fixture.context, &device, sizeof device));
    if (device.kind != KILN_DEVICE_CPU) {
        cr_skip_test("a GPU's memory is not the process's");
    }
    const kiln_desc desc = DESC(KILN_F32, 1 << 20);
    kiln_tensor *tensors[MOST] = {tensor_of(desc, VALUES(3))};
    OK(multiply(fixture.queue, tensors[0], tensors[0], tensors[0]));
    OK(kiln_queue_finish(fixture.queue));
    struct rlimit limit;
    cr_assert(getrlimit(RLIMIT_AS, &limit) == 0);
    cr_assert(
        setrlimit(RLIMIT_AS, &(struct rlimit){address_space_in_use() + ROOM, limit.rlim_max}) == 0);

    kiln_status status = KILN_OK;
    size_t count = 1;
    while (count < MOST &&
           (status = kiln_tensor_create(fixture.context, &desc, &tensors[count])) == KILN_OK) {
        OK(multiply(fixture.queue, tensors[0], tensors[0], tensors[count++]));
        OK(kiln_queue_finish(fixture.queue));
    }
    cr_assert(setrlimit(RLIMIT_AS, &limit) == 0);
    cr_expect(status == KILN_OUT_OF_MEMORY && count > 8);
    EXPECT_HOLDS(tensors[count - 1], 81);
    while (count > 0) {
        DESTROY(tensors[--count]);
    }
}

Test(process, names_do_not_depend_on_the_locale)
{
    if (!setlocale(LC_ALL, "turkish")) {
        cr_skip_test("no Turkish locale was built");
    }
    cr_expect(kiln_type_from_name("I32") == KILN_I32 && kiln_type_from_name("QI8") == KILN_QI8);
}
