// Walls, shuffled from a key as Tenhou does it, so that the saved log can name its seed.

const KEY_WORDS = 624;
const WORD = (1n << 64n) - 1n;

const range = (length) => Array.from({ length }, (_, index) => index);

/** The first 64 bits after the point of a root of each of the first primes: SHA-512's constants. */
function rootBits(degree, count) {
  const primes = range(410).filter((n) => n > 1 && range(n).every((d) => d < 2 || n % d));
  return primes.slice(0, count).map((prime) => {
    let root = 0n;
    for (let bit = 1n << 68n; bit; bit >>= 1n) {
      if ((root | bit) ** degree <= BigInt(prime) << (64n * degree)) root |= bit;
    }
    return root & WORD;
  });
}

const [SHA_START, SHA_ROUNDS] = [rootBits(2n, 8), rootBits(3n, 80)];

/** The browser's own SHA-512 is missing on a page that is served without HTTPS. */
function sha512(bytes) {
  const padded = new Uint8Array(Math.ceil((bytes.length + 17) / 128) * 128);
  const view = new DataView(padded.buffer);
  padded.set([...bytes, 0x80]);
  view.setUint32(padded.length - 4, 8 * bytes.length);
  const turn = (x, by) => ((x >> by) | (x << (64n - by))) & WORD;
  let hash = SHA_START;
  for (let at = 0; at < padded.length; at += 128) {
    const words = range(16).map((index) => view.getBigUint64(at + 8 * index));
    let [a, b, c, d, e, f, g, h] = hash;
    SHA_ROUNDS.forEach((constant, index) => {
      if (index >= 16) {
        const [x, y] = [words[index - 15], words[index - 2]];
        const mixed = (turn(x, 1n) ^ turn(x, 8n) ^ (x >> 7n)) + (turn(y, 19n) ^ turn(y, 61n) ^ (y >> 6n));
        words[index] = (words[index - 16] + words[index - 7] + mixed) & WORD;
      }
      const first = h + (turn(e, 14n) ^ turn(e, 18n) ^ turn(e, 41n)) + (g ^ (e & (f ^ g))) + constant + words[index];
      const second = (turn(a, 28n) ^ turn(a, 34n) ^ turn(a, 39n)) + ((a & b) | (c & (a | b)));
      [a, b, c, d, e, f, g, h] = [(first + second) & WORD, a, b, c, (d + first) & WORD, e, f, g];
    });
    hash = [a, b, c, d, e, f, g, h].map((value, index) => (value + hash[index]) & WORD);
  }
  hash.forEach((value, index) => view.setBigUint64(8 * index, value));
  return padded.slice(0, 64);
}

/** The digests of these byte arrays, as one list of 32-bit words. */
const hashedWords = (blocks) => new Uint32Array(Uint8Array.from(blocks.flatMap((block) => [...sha512(block)])).buffer);

/** This many words of chance, in steps of 16, which depend on nothing but the text. */
const stretch = (text, words) => hashedWords(range(words / 16).map((n) => new TextEncoder().encode(`${text} ${n}`)));

/** MT19937, seeded from an array. */
function* mersenneTwister(key) {
  const state = new Uint32Array(KEY_WORDS);
  const mixed = (index, factor) => Math.imul(state[index - 1] ^ (state[index - 1] >>> 30), factor);
  state[0] = 19650218;
  for (let index = 1; index < KEY_WORDS; index++) state[index] = mixed(index, 1812433253) + index;
  for (let step = 0, index = 1; step < 2 * KEY_WORDS - 1; step++) {
    state[index] =
      step < KEY_WORDS
        ? (state[index] ^ mixed(index, 1664525)) + key[step] + step
        : (state[index] ^ mixed(index, 1566083941)) - index;
    if (++index === KEY_WORDS) [state[0], index] = [state[KEY_WORDS - 1], 1];
  }
  state[0] = 0x80000000;
  for (let index = 0; ; index = (index + 1) % KEY_WORDS) {
    const joined = (state[index] & 0x80000000) | (state[(index + 1) % KEY_WORDS] & 0x7fffffff);
    state[index] = state[(index + 397) % KEY_WORDS] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    let word = state[index];
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    yield (word ^ (word >>> 18)) >>> 0;
  }
}

/** Each round's wall of these tiles, in the order of use, and its dice. */
function* walls(key, tiles) {
  const generator = mersenneTwister(key);
  const block = () => new Uint8Array(Uint32Array.from(range(32), () => generator.next().value).buffer);
  for (;;) {
    const words = hashedWords(range(9).map(block));
    const wall = [...tiles];
    for (let index = 0; index < wall.length - 1; index++) {
      const other = index + (words[index] % (wall.length - index));
      [wall[index], wall[other]] = [wall[other], wall[index]];
    }
    yield { wall: wall.reverse(), dice: [words[135] % 6, words[136] % 6] };
  }
}
