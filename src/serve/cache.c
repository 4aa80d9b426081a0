#include "serve/cache.h"

#include "base/memory.h"

#include <pthread.h>
#include <string.h>

enum { ALWAYS_KEPT = 4, MOST_ENTRIES = 256 };

typedef struct entry {
    struct entry *older;
    rs_cache *cache;
    const rs_cached_type *type;
    char *key;
    size_t users, bytes;
    bool is_made;
    max_align_t value[];
} entry;

struct rs_cache {
    pthread_mutex_t lock;
    pthread_cond_t settled;
    entry *newest;
    size_t budget_bytes;
};

rs_cache *rs_cache_new(size_t budget_bytes)
{
    rs_cache *cache = rs_alloc(1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->settled, NULL);
    cache->budget_bytes = budget_bytes;
    return cache;
}

/* The link that points to the entry, or to NULL. */
static entry **find(rs_cache *cache, const rs_cached_type *type, const char *key)
{
    entry **link = &cache->newest;
    while (*link && ((*link)->type != type || strcmp((*link)->key, key) != 0))
        link = &(*link)->older;
    return link;
}

static entry *take_out(entry **link)
{
    entry *taken = *link;
    *link = taken->older;
    return taken;
}

static void destroy(entry *unlisted)
{
    unlisted->type->destroy(unlisted->value);
    free(unlisted->key);
    free(unlisted);
}

/* The idle entry that was used longest ago, if the cache is too full. With `all`, any idle one. */
static entry *take_victim(rs_cache *cache, bool all)
{
    entry **victim = NULL;
    size_t count = 0, bytes = 0;
    pthread_mutex_lock(&cache->lock);
    for (entry **link = &cache->newest; *link; link = &(*link)->older) {
        bytes += (*link)->bytes;
        if ((++count > ALWAYS_KEPT || all) && !(*link)->users)
            victim = link;
    }
    entry *taken =
        victim && (all || bytes > cache->budget_bytes || count > MOST_ENTRIES) ? take_out(victim) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return taken;
}

static void evict(rs_cache *cache, bool all)
{
    for (entry *victim; (victim = take_victim(cache, all));)
        destroy(victim);
}

/* An entry that is not made yet is the caller's to make. */
static entry *claim(rs_cache *cache, const rs_cached_type *type, const char *key, bool *is_made)
{
    entry **link, *claimed;
    pthread_mutex_lock(&cache->lock);
    while (*(link = find(cache, type, key)) && !(*link)->is_made)
        pthread_cond_wait(&cache->settled, &cache->lock);
    *is_made = *link != NULL;
    if (*link) {
        claimed = take_out(link);
    } else {
        size_t key_size = strlen(key) + 1;
        claimed = rs_alloc(1, sizeof *claimed + type->size);
        claimed->cache = cache;
        claimed->type = type;
        claimed->key = memcpy(rs_alloc(key_size, 1), key, key_size);
    }
    claimed->users++;
    claimed->older = cache->newest;
    cache->newest = claimed;
    pthread_mutex_unlock(&cache->lock);
    return claimed;
}

void *rs_cache_get(rs_cache *cache, const rs_cached_type *type, const char *key, const void *context,
                   rs_error *err)
{
    bool is_made;
    entry *claimed = claim(cache, type, key, &is_made);
    if (is_made)
        return claimed->value;
    size_t bytes = 0;
    is_made = type->make(claimed->value, context, &bytes, err);
    pthread_mutex_lock(&cache->lock);
    claimed->is_made = is_made;
    claimed->bytes = bytes + strlen(key);
    if (!is_made)
        *find(cache, type, key) = claimed->older;
    pthread_cond_broadcast(&cache->settled);
    pthread_mutex_unlock(&cache->lock);
    if (!is_made)
        destroy(claimed);
    evict(cache, false);
    return is_made ? claimed->value : NULL;
}

void rs_cache_release(void *value)
{
    if (!value)
        return;
    entry *held = (entry *)((char *)value - offsetof(entry, value));
    rs_cache *cache = held->cache;
    pthread_mutex_lock(&cache->lock);
    held->users--;
    pthread_mutex_unlock(&cache->lock);
}

void rs_cache_free(rs_cache *cache)
{
    evict(cache, true);
    pthread_cond_destroy(&cache->settled);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}
