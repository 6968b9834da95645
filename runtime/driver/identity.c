#include "driver/identity.h"

#include "base/text.h"

const char *const kiln_identity_names[KILN_IDENTITY_KEYS] = {
    "device_name", "platform_name", "driver_version", "device_version", "platform_version",
    "tag",         "architecture",  "vendor",         "kind",
};

struct kiln_identity kiln_identity_of(const struct kiln_device *device, const char *tag)
{
    const kiln_device_info *info = &device->info;
    return (struct kiln_identity){{info->name, info->platform_name, info->driver_version,
                                   info->device_version, info->platform_version, tag ? tag : "",
                                   device->architecture, info->vendor,
                                   info->kind == KILN_DEVICE_CPU ? "cpu" : "gpu"}};
}

// A key's place in the list, or -1. Earlier keys say more about a device.
static int place_of(const struct kiln_key *key)
{
    for (int place = 0; place < KILN_IDENTITY_KEYS; place++) {
        if (strcmp(key->name, kiln_identity_names[place]) == 0) {
            return place;
        }
    }
    return -1;
}

// A key that this release does not know never matches.
static bool matches(const struct kiln_key *key, const struct kiln_identity *identity)
{
    const int place = place_of(key);
    return place >= 0 && strcmp(key->value, identity->values[place]) == 0;
}

// Rates a target by the keys that match, and counts those that do not.
static int rate(const struct kiln_catalog *catalog, uint32_t target,
                const struct kiln_identity *identity, int *mismatches)
{
    int rating = 0;
    *mismatches = 0;
    for (uint32_t at = 0; at < catalog->count[KILN_KEYS]; at++) {
        const struct kiln_key *key = &catalog->keys[at];
        if (key->target == target && matches(key, identity)) {
            rating |= 1 << (KILN_IDENTITY_KEYS - place_of(key));
        } else if (key->target == target) {
            ++*mismatches;
        }
    }
    return rating;
}

// With `must_match` unset, targets that do not serve the device are ranked too.
static struct kiln_target_list rank_targets(const struct kiln_catalog *catalog,
                                            enum kiln_target_kind kind,
                                            const struct kiln_identity *identity, bool must_match)
{
    struct kiln_target_list list = {0};
    int ratings[KILN_COUNT(list.items)];
    for (uint32_t target = 0; target < catalog->count[KILN_TARGETS]; target++) {
        int mismatches = 0;
        const int rating = rate(catalog, target, identity, &mismatches);
        // Binaries that name no device serve none.
        const bool serves = mismatches == 0 && (rating > 0 || kind == KILN_TARGET_SOURCE);
        if (catalog->targets[target].kind != kind || (must_match && !serves)) {
            continue;
        }
        size_t place = 0;
        while (place < list.count && ratings[place] > rating) {
            place++;
        }
        list.count += list.count < KILN_COUNT(list.items);
        for (size_t at = list.count; at-- > place;) {
            list.items[at] = at > place ? list.items[at - 1] : target;
            ratings[at] = at > place ? ratings[at - 1] : rating;
        }
    }
    return list;
}

struct kiln_target_list kiln_identity_targets(const struct kiln_catalog *catalog,
                                              enum kiln_target_kind kind,
                                              const struct kiln_identity *identity)
{
    return rank_targets(catalog, kind, identity, true);
}

void kiln_identity_explain(const kiln_bundle *bundle, const struct kiln_identity *identity)
{
    const struct kiln_catalog *catalog = &bundle->catalog;
    const struct kiln_target_list nearest =
        rank_targets(catalog, KILN_TARGET_BINARY, identity, false);
    if (nearest.count == 0) {
        kiln_set_error("%s holds source but no binaries", bundle->name);
        return;
    }
    char differences[1400] = "";
    struct kiln_text text = {differences, sizeof differences, 0};
    for (uint32_t at = 0; at < catalog->count[KILN_KEYS]; at++) {
        const struct kiln_key *key = &catalog->keys[at];
        if (key->target == nearest.items[0] && !matches(key, identity)) {
            kiln_text_add(&text, "%s%s is \"%s\" in the bundle but \"%s\" here",
                          text.length ? "; " : "", key->name, key->value,
                          place_of(key) < 0 ? "" : identity->values[place_of(key)]);
        }
    }
    kiln_set_error("%s was built for another device or driver (%s)", bundle->name, differences);
}
