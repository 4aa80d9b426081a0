/* stand_ins.c: what Debian's static libraries call and the portable program would otherwise lack. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

/* glibc has these two from 2.36 on. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void arc4random_buf(void *buffer, size_t size);
uint32_t arc4random(void);

void arc4random_buf(void *buffer, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = getrandom((char *)buffer + done, size - done, 0);
        if (got < 0 && errno != EINTR) {
            perror("ringside: getrandom");
            abort();
        }
        done += got > 0 ? (size_t)got : 0;
    }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

uint32_t arc4random(void)
{
    uint32_t value;
    arc4random_buf(&value, sizeof value);
    return value;
}

/* Nettle is under the LGPL, so it is not linked in. libarchive calls it only to try a passphrase on a zip
 * file, and ringside has none to give. */
#define WITHOUT_NETTLE(name)                                    \
    void nettle_##name(void);                                   \
    void nettle_##name(void)                                    \
    {                                                           \
        fputs("ringside: this build cannot decrypt\n", stderr); \
        abort();                                                \
    }

WITHOUT_NETTLE(aes128_encrypt)
WITHOUT_NETTLE(aes128_set_encrypt_key)
WITHOUT_NETTLE(aes192_encrypt)
WITHOUT_NETTLE(aes192_set_encrypt_key)
WITHOUT_NETTLE(aes256_encrypt)
WITHOUT_NETTLE(aes256_set_encrypt_key)
WITHOUT_NETTLE(hmac_sha1_digest)
WITHOUT_NETTLE(hmac_sha1_set_key)
WITHOUT_NETTLE(hmac_sha1_update)
WITHOUT_NETTLE(pbkdf2_hmac_sha1)
