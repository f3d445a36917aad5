import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open } from './support/index.js'
import { chinese, prose, site, times } from './support/pages.js'

const paragraphs = (from, count, text = prose) => times(count, (n) => `<p>${text(from + n)}</p>`)
const NAMES = ['alice', 'bob_42', '小明', 'dora']
const SAID = [prose(1), prose(2, 1), 'Thanks, that works.', prose(4)]
const thread = NAMES.flatMap((name, n) => [name, SAID[n]])

/** For each kind of page: its path, its content, and what must come out, in this order. */
const PAGES = {
  'an article': [
    '/news/story',
    `<article><h1>Title</h1>${paragraphs(1, 3)}<h2>Part</h2><p>Short.</p><figure><img src=a.png alt=Map></figure>${paragraphs(4, 3)}</article>`,
    ['# Title', prose(1), '## Part', 'Short.', '![Map]', prose(6)],
  ],
  'a Chinese article with no class or paragraph': [
    '/a/1.html',
    `<h1>Title</h1><div>${times(5, (n) => `${chinese(n)}<br><br>`)}</div>`,
    ['Title', chinese(0), chinese(4)],
  ],
  'a short lead beside a long body': [
    '/a',
    `<main><h1>Title</h1><div class="x"><p>A short lead.</p></div><div class="y">${paragraphs(1, 12)}</div></main>`,
    ['A short lead.', prose(1), prose(12)],
  ],
  'documentation whose headings sound like clutter': [
    '/docs/http',
    `<main><h1>Title</h1>${paragraphs(1, 2)}${['cookies', 'navigation', 'related-work', 'comment-syntax'].map((id, n) => `<section id="${id}"><h2>${id}</h2>${paragraphs(3 + n, 1)}<pre>run(${n})</pre></section>`).join('')}
     <aside class="note"><p>Never do this twice.</p></aside><table><tr><th>Key<th>Use<tr><td>a<td>first</table></main>`,
    [
      '## cookies',
      prose(3),
      'run(0)',
      '## navigation',
      prose(4),
      '## related-work',
      prose(5),
      prose(6),
      'run(3)',
      'Never do this twice.',
      '| a | first |',
    ],
  ],
  'a README': [
    '/owner/repo',
    `<article class="markdown-body"><h1>Title</h1><p>A tool.</p><h2>Install</h2><pre>make</pre>${paragraphs(1, 2)}<ul><li>Fast<li><a href=/x>Small</a> too</ul><h2>Licence</h2><p>MIT</p></article>`,
    ['A tool.', 'make', prose(2), '- Fast', 'Small', '## Licence', 'MIT'],
  ],
  'a forum thread': [
    '/forum/thread-7',
    `<h1>Title</h1>${times(4, (n) => `<div class="post bg${n % 2}"><div class="side"><a class="name" href="/member/${n}">${NAMES[n]}</a><div>Posts: ${n}</div></div><div class="text">${SAID[n]}</div><div class="buttons"><a href="/r">CLUTTER Reply</a></div></div>`)}`,
    thread,
  ],
  'a thread in a table, at an address that does not say so': [
    '/x?id=7',
    `<h1>Title</h1><table>${times(4, (n) => `<tr class="row"><td><div class="head"><a href="user?id=${n}">${NAMES[n]}</a> 2 hours ago</div><div class="comment"><div class="said">${SAID[n]}</div></div>`)}</table>`,
    thread,
  ],
  'questions and answers, signed below': [
    '/questions/7/title',
    `<h1>Title</h1>${times(4, (n) => `<div class="${n ? 'answer" itemprop="suggestedAnswer' : 'question'}"><div class="post-body"><p>${SAID[n]}</p></div><div class="user-info"><a href="/users/${n}">${NAMES[n]}</a></div></div>`)}`,
    NAMES.flatMap((name, n) => [SAID[n], name]),
  ],
  'a listing': [
    '/shop/category/lamps',
    `<main><h1>Title</h1><div class="grid">${times(12, (n) => `<div class="card"><h2><a href="/p/${n}">Lamp model ${n}</a></h2><p>${prose(n, 1)}</p><span class="price">$${n}9</span></div>`)}</div></main>`,
    ['Lamp model 0', prose(0, 1), '$09', 'Lamp model 11', prose(11, 1)],
  ],
  'a product': [
    '/products/lamp',
    `<main><h1>Title</h1><div class="price">$49.00</div><div class="product-description">${paragraphs(1, 2)}</div><table><tr><th>Height<td>40 cm<tr><th>Power<td>8 W</table></main>`,
    ['# Title', '$49.00', prose(2), '| Power | 8 W |'],
  ],
  'a reference page, from its first sentence to its last link': [
    '/docs/api/lamp',
    `<meta name=description content="A Lamp gives light to whichever room it stands in."><main><div class="head"><h1>Title</h1><p>A <code>Lamp</code> gives light to whichever room it stands in.</p></div>
     <div class="body">${times(4, (n) => `<section><h2>Part ${n}</h2>${paragraphs(2 * n, 2)}</section>`)}<section><h2>See also</h2><ul><li><a href=/a>Candle</a>, which needs no socket and is older</ul></section></div></main>`,
    ['A `Lamp` gives light', prose(0), prose(7), '## See also', 'needs no socket'],
  ],
  "a chapter's first page": [
    '/docs/lamps.html',
    `<div class="chapter"><h1>Title</h1><div class="toc"><dl>${times(12, (n) => `<dt><a href="lamps-${n}.html">4.${n}. Lamp model ${n}</a>`)}</dl></div>${paragraphs(1, 1)}</div>`,
    ['4.0. Lamp model 0', '4.11. Lamp model 11', prose(1)],
  ],
  'a manual with labels and buttons on its listings': [
    '/docs/start',
    `<main><h1>Title</h1>${times(3, (n) => `${paragraphs(n, 1)}<div><div><span>clutter</span></div><button>CLUTTER</button><pre class="language-clutter">run(${n})</pre></div>`)}</main>`,
    [`${prose(0)}\n\n\`\`\`clutter\nrun(0)`, `${prose(2)}\n\n\`\`\`clutter\nrun(2)`],
  ],
  'an article above teasers that outweigh it': [
    '/news/story',
    `<div class="a"><h1>Title</h1><div class="b">${paragraphs(1, 6)}</div></div><div class="c">${times(24, (n) => `<div class="d"><h2><a href="/news/${n}">CLUTTER headline ${n} of another day</a></h2><p>CLUTTER ${prose(n + 9, 2)} The…</p></div>`)}</div>`,
    [prose(1), prose(6)],
  ],
  'a Chinese brief with a breadcrumb and tools': [
    '/c/1.html',
    `<div><a href="/">CLUTTER</a> > <a href="/a">新闻中心</a> > 正文</div><h1>Title</h1><div>${paragraphs(1, 2, chinese)}</div>`,
    ['# Title', chinese(1), chinese(2)],
  ],
  'a Chinese thread that only its query marks as one': [
    '/read.php?tid=7',
    `<h1>Title</h1>${times(9, (n) => `<div class="lou"><div class="ren"><a href="/u/${n}">网友${n}号</a> ${n + 1} 小时前</div><div class="hua">${n % 3 ? `同意${n}楼` : chinese(n)}</div></div>`)}`,
    Array.from({ length: 9 }, (_, n) => [`网友${n}号`, n % 3 ? `同意${n}楼` : chinese(n)]).flat(),
  ],
  'a listing whose cards are links as a whole': [
    '/courses',
    `<main><h1>Title</h1><div class="intro">${paragraphs(1, 2)}</div><div class="rows">${times(8, (n) => `<div class="row"><a href="/course/${n}"><div class="name">Course ${n}</div><p>${prose(n + 3, 2)}</p></a></div>`)}</div></main>`,
    [prose(1), 'Course 0', prose(3, 2), 'Course 7', prose(10, 2)],
  ],
  'an index of bare links': [
    '/lamps',
    `<main><h1>Title</h1><div class="entry-content">${paragraphs(1, 3)}</div><div class="columns"><ul>${times(120, (n) => `<li><a href="/lamp/${n}">Lamp model ${n}</a>`)}</ul></div></main>`,
    [prose(1), 'Lamp model 0', 'Lamp model 119'],
  ],
  'a thread whose replies are in the footer of each post': [
    '/forum/thread-7',
    `<h1>Title</h1>${times(4, (n) => `<div class="post"><a href="/u/${n}">${NAMES[n]}</a><div class="text">${prose(n)}</div><div class="post__footer"><div class="reply">${prose(n + 10)}</div></div></div>`)}`,
    NAMES.flatMap((name, n) => [name, prose(n), prose(n + 10)]),
  ],
  "a thread whose posts are classed by their authors' rank": [
    '/forum/thread-7',
    `<h1>Title</h1>${times(4, (n) => `<div class="topic-post rank-member"><a href="/u/${n}">${NAMES[n]}</a><div class="text">${SAID[n]}</div></div>`)}`,
    thread,
  ],
  "an API's operations, drawn as buttons under their tags": [
    '/',
    `<main><h1>Title</h1>${paragraphs(1, 1)}${times(2, (tag) => `<div class="tag-section"><h3 class="op-tag"><a href="#t${tag}">ports${tag}</a></h3>${times(3, (n) => `<div class="op"><button><div>POST</div><div>/ports/${tag}/${n}</div><div>Add ${n}</div></button></div>`)}</div>`)}</main>`,
    ['ports0', 'POST', '/ports/0/0', 'Add 0', 'ports1', '/ports/1/2', 'Add 2'],
  ],
  "a crate's reference": [
    '/docs/lamp',
    `<main><h1>Title<button id="copy-path">CLUTTER</button></h1>${paragraphs(1, 3)}</main>`,
    ['# Title\n', prose(3)],
  ],
  'a long text that repeats itself': [
    '/a',
    `<div class="story"><h1>Title</h1>${paragraphs(1, 1).repeat(800)}<p>The answer is 42.</p></div>`,
    [prose(1), 'The answer is 42.'],
  ],
}

for (const [name, [path, content, expected]] of Object.entries(PAGES)) {
  test(`main content of ${name}`, async (t) => {
    const convert = (mode) =>
      open(t).convert(site('Title', content), { url: `https://site.example${path}`, mode })
    const { markdown } = await convert()
    let from = 0
    for (const part of expected) {
      from = markdown.indexOf(part, from)
      assert.ok(from >= 0, `${part}\nis missing from\n${markdown.slice(0, 3000)}`)
    }
    assert.doesNotMatch(markdown, /CLUTTER/)
    assert.match(
      (await convert('full')).markdown,
      /CLUTTER We use cookies[^]*CLUTTER menu[^]*CLUTTER legal/,
    )
  })
}

test('a page that is all navigation is shown whole', async (t) => {
  assert.equal(
    (await open(t).convert('<nav><a href="https://a.example/">Only</a></nav>')).markdown,
    '[Only](https://a.example/)',
  )
})

test('an article that stays hidden until a script runs is read, with a note', async (t) => {
  const { markdown, notes } = await open(t).convert(
    `<p>Loading</p><div id=a style="visibility:hidden">${paragraphs(1, 20)}</div><script>a.style = ''</script>`,
  )
  assert.ok(markdown.includes(prose(20)))
  assert.match(notes.join(), /^Most of the text is hidden[^,]*$/)
})

test('an answer that a click opens is read, and a menu that a click opens is not', async (t) => {
  const html = `<div><button aria-expanded=false>More</button><div hidden>Menu</div></div><h2>Who?</h2><div class="hidden">We.</div>
    <div><button>为什么？</button><div style="display:none">因为。</div></div><h2><button>Fees</button></h2><p hidden>None.</p><h2>End</h2><div hidden>Draft</div>`
  assert.equal(
    (await open(t).convert(html, { mode: 'full' })).markdown,
    'More\n\n## Who?\n\nWe.\n\n为什么？\n\n因为。\n\n## Fees\n\nNone.\n\n## End',
  )
})

test("a wiki's edit links and ways back from a note are not part of its text", async (t) => {
  const html = `<h2>历史<span class="mw-editsection">[<a href="/edit">编辑</a>]</span></h2><p>Old.<sup><a href="#n">[1]</a></sup></p>
    <ol><li id=n><span class="mw-cite-backlink">^ <a href="#r">Jump up to: a</a></span> A book.</ol>`
  assert.equal(
    (await open(t).convert(html, { mode: 'full' })).markdown,
    '## 历史\n\nOld.[^1]\n\n[^1]: A book.',
  )
})

test('raw is the decoded source', async (t) => {
  const html = site('Title', '<p>中文')
  assert.equal((await open(t).convert(Buffer.from(html), { mode: 'raw' })).markdown, html)
})
