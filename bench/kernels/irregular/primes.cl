/* launch
n = 1 << 15
size = (n,)
args = [zeros(n, "i4"), u32(1000000)]
*/
// Trial division.
kernel void primes(global int *is_prime, uint first) {
    uint n = first + get_global_id(0);
    int prime = 1;
    for (uint d = 2; d * d <= n; d++)
        if (n % d == 0) { prime = 0; break; }
    is_prime[get_global_id(0)] = prime;
}
