/* Pages, threads, waiting and the floating-point mode. */
#include "base/system.h"

#include "base/util.h"
#include "support/test.h"

#include <float.h>

static void pages_come_zeroed_and_aligned(void **state) {
    (void)state;
    static const size_t sizes[] = {1, 4096, 100000, (2 << 20) + 1, 9 << 20};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint8_t *pages = pages_allocate(sizes[i]);
        assert_non_null(pages);
        assert_int_equal((uintptr_t)pages % 4096, 0);
        assert_int_equal(pages[0] | pages[sizes[i] - 1], 0);
        memset(pages, 1, sizes[i]);
        pages_free(pages, sizes[i]);
    }
    assert_null(pages_allocate(SIZE_MAX - 1));
}

typedef struct {
    Mutex mutex;
    Condition changed;
    unsigned turn;
} Game;

enum { TURNS = 200 };

static void play(Game *game, unsigned side) {
    mutex_lock(&game->mutex);
    for (unsigned turn = side; turn < TURNS; turn += 2) {
        while (game->turn != turn) condition_wait(&game->changed, &game->mutex);
        game->turn++;
        condition_wake_one(&game->changed);
    }
    mutex_unlock(&game->mutex);
}

static void play_second(void *game) { play(game, 1); }

static void threads_take_turns(void **state) {
    (void)state;
    Game game = {0};
    Thread *thread = thread_start(play_second, &game);
    assert_non_null(thread);
    play(&game, 0);
    thread_join(thread);
    assert_int_equal(game.turn, TURNS);
}

static void waits_never_end_before_their_deadline(void **state) {
    (void)state;
    Game game = {0};
    uint64_t deadline = system_nanoseconds() + 2000000;
    mutex_lock(&game.mutex);
    while (condition_wait_until(&game.changed, &game.mutex, deadline)) continue;
    mutex_unlock(&game.mutex);
    assert_true(system_nanoseconds() >= deadline);
    deadline += 3000000;
    system_sleep_until(deadline);
    assert_true(system_nanoseconds() >= deadline);
}

static uint32_t half_of_least_normal(void) {
    volatile float least = FLT_MIN, half = least * 0.5f;
    return float_to_bits(half);
}

static void float_mode_flushes_until_it_is_restored(void **state) {
    (void)state;
    uint64_t mode = float_mode_enter();
    uint32_t flushed = half_of_least_normal();
    float_mode_restore(mode);
    assert_int_equal(flushed, 0);
    assert_int_equal(half_of_least_normal(), 0x00400000);
}

static void machine_is_described(void **state) {
    (void)state;
    assert_true(system_core_count() >= 1);
    assert_true(system_memory_size() >= 64 << 20);
    assert_true(isa_is_available(ISA_PORTABLE));
    assert_false(isa_is_available(ISA_NEON) && isa_is_available(ISA_AVX2));
    assert_true(!isa_is_available(ISA_AVX512) || isa_is_available(ISA_AVX2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_come_zeroed_and_aligned),
        cmocka_unit_test(threads_take_turns),
        cmocka_unit_test(waits_never_end_before_their_deadline),
        cmocka_unit_test(float_mode_flushes_until_it_is_restored),
        cmocka_unit_test(machine_is_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
