/** Pages for the tests of main content. */

const WORDS =
  'river stone lantern harbour meadow copper signal window garden thread marble engine forest ladder valley candle'.split(
    ' ',
  )
const HAN = '山水林田湖草沙城乡道路桥船车书纸笔墨灯火风雨云雪花果茶米'

/** Running text that differs for each seed. */
export function prose(seed, sentences = 3) {
  const sentence = (n) =>
    Array.from(
      { length: 12 },
      (_, at) => WORDS[(seed * 7 + n * 5 + at * at * (seed + 1)) % 16] + (at === 5 ? ',' : ''),
    ).join(' ')
  return Array.from({ length: sentences }, (_, n) => `The ${sentence(n)} number ${seed}.`).join(' ')
}

export const chinese = (seed) =>
  `第${seed}段，${Array.from({ length: 60 }, (_, at) => HAN[(seed * 5 + at * at) % 28] + (at % 15 === 14 ? '，' : '')).join('')}完。`

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join('')

const links = (label, count) =>
  `<ul class="list">${times(count, (n) => `<li class="entry"><a href="/${n}">${label} ${WORDS[n % 16]}</a></li>`)}</ul>`

/** A busy site around some content. Every piece of clutter holds the word CLUTTER. */
export const site = (title, content) => `<!doctype html><title>${title} | Site</title>
  <div class="cookie-banner"><p>CLUTTER We use cookies to improve your experience. By going on you accept our privacy policy.</p><button>Accept</button></div>
  <header class="top"><nav>${links('CLUTTER menu', 12)}</nav></header>
  <div class="wrap"><div class="column">${content}
    <div class="related-posts"><h3>Related CLUTTER</h3>${links('CLUTTER another story about the', 5)}</div></div>
  <div class="sidebar"><div class="widget">${links('CLUTTER topic', 8)}</div></div></div>
  <footer>${links('CLUTTER legal', 6)}<p>© 2026 CLUTTER. All rights reserved.</p></footer>`
