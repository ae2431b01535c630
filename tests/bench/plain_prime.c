/* The prime search as zorro's article describes it, with nothing of cgbench: 48 plain threads take
 * the numbers from one slot. With FOLDER, each reads an empty file of its own there before every
 * division. Usage: plain_prime START END [FOLDER] */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 48, EMPTY = 0, NO_MORE = -1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int slot = EMPTY;
static atomic_int primes;

static void put(int number)
{
    pthread_mutex_lock(&lock);
    while (slot != EMPTY)
        pthread_cond_wait(&changed, &lock);
    slot = number;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static int take(void)
{
    pthread_mutex_lock(&lock);
    while (slot == EMPTY)
        pthread_cond_wait(&changed, &lock);
    int number = slot;
    if (number != NO_MORE) {
        slot = EMPTY;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return number;
}

static void *work(void *file)
{
    int fd = *(const int *)file;
    char buffer[BUFSIZ];

    for (int n; (n = take()) != NO_MORE;) {
        int i = 2;
        if (fd < 0)
            while (i < n / 2 && n % i != 0)
                i++;
        else
            while (i < n / 2 && read(fd, buffer, sizeof(buffer)) >= 0 && n % i != 0)
                i++;
        primes += i >= n / 2;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static int files[THREADS];
    pthread_t threads[THREADS];

    if (argc < 3)
        return 2;
    for (int i = 0; i < THREADS; i++) {
        files[i] = argc > 3 ? open(argv[3], O_TMPFILE | O_RDWR | O_NONBLOCK, 0600) : -1;
        if ((argc > 3 && files[i] < 0) || pthread_create(&threads[i], NULL, work, &files[i]) != 0)
            return 1;
    }
    int end = (int)strtol(argv[2], NULL, 10);
    for (int n = (int)strtol(argv[1], NULL, 10) | 1; n < end; n += 2)
        put(n);
    put(NO_MORE);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("primes=%d\n", primes);
    return 0;
}
