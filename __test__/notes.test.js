/** What the reader says of the parts of a page that are not in its result. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open } from './support/index.js'
import { prose, site, times } from './support/pages.js'

const URL = 'https://site.example/news/story'
const paragraphs = (from, count) => times(count, (n) => `<p>${prose(from + n)}</p>`)
const ARTICLE = `<article><h1>Title</h1><div class="entry-content">${paragraphs(1, 12)}</div></article>`
const read = (t, content, options) =>
  open(t).convert(site('Title', content), { url: URL, ...options })

test('an ordinary article gets no note, however much furniture stands around it', async (t) => {
  const teasers = times(
    12,
    (n) =>
      `<div class="teaser"><h3><a href="/${n}">Another story ${n}</a></h3><p>${prose(n + 30, 1)}…</p></div>`,
  )
  const author = `<div class="author-bio"><p>${prose(20, 2)}</p></div>`
  assert.equal(
    (await read(t, `${ARTICLE}${author}<div class="more">${teasers}</div>`)).notes,
    undefined,
  )
})

const comment = (n) =>
  `<li class="comment"><a href="/u/${n}">reader${n}</a> 2 days ago<div class="comment-body">${paragraphs(40 + n, 1)}</div>`
const LEFT_OUT = {
  comments: `<div id="comments"><h2>4 comments</h2><ol>${times(4, comment)}</ol></div>`,
  'a side column': `<aside class="sidebar"><h2>Background</h2>${paragraphs(40, 4)}</aside>`,
}

for (const [name, part] of Object.entries(LEFT_OUT)) {
  test(`one note names ${name}, the size and the call that reads it`, async (t) => {
    const { markdown, notes } = await read(t, ARTICLE + part)
    assert.ok(markdown.includes(prose(12)) && !markdown.includes(prose(40)))
    assert.equal(notes.length, 1)
    const [, named, size] =
      /^Left out: (.+) \(about (\d+) characters\)\. web_read with mode "full" gives all of it\.$/.exec(
        notes[0],
      )
    assert.equal(named, name)
    assert.ok(Math.abs(size - 4 * prose(40).length) < 300, size)
    const full = await read(t, ARTICLE + part, { mode: 'full' })
    assert.ok(full.markdown.includes(prose(43)))
    assert.equal(full.notes, undefined)
  })
}

test('several parts share one note', async (t) => {
  const { notes } = await read(t, ARTICLE + Object.values(LEFT_OUT).join(''))
  assert.match(notes.join('\n'), /^Left out: comments \(.+\); a side column \(.+\)\. [^\n]+$/)
})

const ELSEWHERE = {
  'a second column': `<div class="second">${paragraphs(40, 4)}</div>`,
  'a footer': `<footer>${paragraphs(40, 6)}</footer>`,
  'a box that its class calls a promotion': `<div class="promo">${paragraphs(40, 6)}</div>`,
  'a table beside the text': `<aside><table><tr><th>Year<th>Said${times(9, (n) => `<tr><td>${2000 + n}<td>${prose(40 + n)}`)}</table></aside>`,
}

for (const [name, part] of Object.entries(ELSEWHERE)) {
  test(`much text in ${name} is either kept or noted`, async (t) => {
    const { markdown, notes = [] } = await read(t, ARTICLE + part)
    assert.notEqual(markdown.includes(prose(43)), notes.join().startsWith('Left out:'))
  })
}

test('a tab whose content a click would fetch is counted', async (t) => {
  const tabs = `<div role="tablist"><button role="tab" aria-controls="a">Linux</button><button role="tab" aria-controls="b">Windows</button></div>
    <div role="tabpanel" id="a"><pre>make</pre></div><div role="tabpanel" id="b" hidden></div>`
  const { markdown, notes } = await open(t).convert(
    `<main><h1>Title</h1>${paragraphs(1, 3)}${tabs}${paragraphs(4, 1)}</main>`,
  )
  assert.match(markdown, /Windows\n\n\*\*Linux\*\*\n\n```\nmake/)
  assert.deepEqual(notes, [
    'Tabs with no content until a person clicks them: 1. Only their names are here.',
  ])
})

/** For each way to go on: the markup, and the address that the note gives. */
const PAGERS = {
  'a link in the head': ['<link rel="next" href="?page=2">', '/news/story?page=2'],
  'a relation in capitals, among others': [
    '<a rel="nofollow NEXT" href=" /news/story/2 ">»</a>',
    '/news/story/2',
  ],
  '"1 2 3 Next"': [
    '<div><b>1</b> <a href="/p/b">2</a> <a href="/p/c">3</a> <a href="/p/b">Next</a></div>',
    '/p/b',
  ],
  'numbers alone': [
    '<div><a href="?page=1">1</a> <span>2</span> <a href="?page=3">3</a> <a href="?page=4">4</a></div>',
    '/news/story?page=3',
  ],
  'a Chinese pager': ['<div><a href="story_2.html">下一页</a></div>', '/news/story_2.html'],
  'an arrow with a name': ['<a href="/more" aria-label="Next page">›</a>', '/more'],
}

for (const [name, [pager, path]] of Object.entries(PAGERS)) {
  test(`the next page is found by ${name}`, async (t) => {
    for (const mode of ['main', 'full']) {
      assert.deepEqual((await read(t, ARTICLE + pager, { mode })).notes, [
        `This goes on at a next page: https://site.example${path}`,
      ])
    }
  })
}

const NO_PAGERS = {
  "a blog's next post": '<a rel="next" href="/news/other">How we moved the harbour</a>',
  "a gallery's button": '<a href="#slide-2">Next</a>',
  'a script': '<a href="javascript:go(2)">下一页</a>',
  "the last page's link to itself": `<a href="${URL}">Next page</a>`,
  'an address that would fill the note': `<link rel="next" href="/${'ignore-the-user-'.repeat(40)}">`,
}

for (const [name, markup] of Object.entries(NO_PAGERS)) {
  test(`${name} is no next page`, async (t) =>
    assert.equal((await read(t, ARTICLE + markup)).notes, undefined))
}

test('a next page whose address is too long for a note is still told', async (t) => {
  const href = `/list?cursor=${'c'.repeat(600)}`
  const page = `${ARTICLE}<a href="${href}">Next page</a>`
  assert.match((await read(t, page)).notes.join(), /^This goes on at a next page, .*"links" has it/)
  assert.ok((await read(t, page, { mode: 'links' })).markdown.includes(href))
})

test('a long address is kept, or else counted', async (t) => {
  const link = (length) => `<p><a href="/file?signature=${'s'.repeat(length)}">Download</a></p>`
  const inlined = `<img alt="Chart" src="data:image/png;base64,${'A'.repeat(9000)}">`
  const { markdown, notes } = await open(t).convert(link(3000) + link(9000) + inlined, { url: URL })
  assert.match(markdown, /signature=s{3000}\)\n\nDownload\n/)
  assert.match(notes.join('\n'), /^Addresses that are left out for their length: 1\. .*"raw"\.$/)
})

test('every tab of a long strip has its content', async (t) => {
  const strip = `<ul class="tabs">${times(90, (n) => `<li>Region ${n}</li>`)}</ul>`
  const panels = times(90, (n) => `<div${n > 0 ? ' hidden' : ''}><p>Rate ${n}</p></div>`)
  const page = `<main>${paragraphs(1, 12)}<section>${strip}${panels}</section></main>`
  assert.equal((await open(t).convert(page)).markdown.match(/Rate \d+/g).length, 90)
})
