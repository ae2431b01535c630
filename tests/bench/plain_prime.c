/* The divisions and reads of the prime workloads, and nothing else.
 * Usage: plain_prime START END [EMPTY FILE] */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    int end = (int)strtol(argv[2], NULL, 10),
        fd = argc > 3 ? open(argv[3], O_RDWR | O_CREAT | O_TRUNC | O_NONBLOCK, 0600) : -1,
        primes = 0;
    char buffer[BUFSIZ];

    for (int n = (int)strtol(argv[1], NULL, 10); n < end; n += 2) {
        int i = 2;
        if (fd < 0)
            while (i < n / 2 && n % i != 0)
                i++;
        else
            while (i < n / 2 && read(fd, buffer, sizeof(buffer)) >= 0 && n % i != 0)
                i++;
        primes += i >= n / 2;
    }
    printf("primes=%d\n", primes);
    return 0;
}
