/* Reads "T G" lines, and prints the chance of rolling forever for each. */
#include <math.h>
#include <stdio.h>

int main(void) {
    int threshold, guides;
    while (scanf("%d %d", &threshold, &guides) == 2) {
        double miss = (threshold - 1) / 20.0, chance = 1;
        for (double fails = pow(miss, guides + 1); fails > 1e-20; fails *= miss)
            chance *= 1 - fails;
        printf("%.17g\n", chance);
    }
    return 0;
}
