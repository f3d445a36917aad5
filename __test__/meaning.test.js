/**
 * What a page says with more than words: formulas, icons, strikes, the layout of code, tabs and
 * boxes.
 */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open } from './support/index.js'
import { prose, site, times } from './support/pages.js'

const url = 'https://site.example/a/story'
const fence = (code, language = '') => `\`\`\`${language}\n${code}\n\`\`\``
const cells = (...row) =>
  `<table><tr>${times(row.length, (n) => `<th>P${n}`)}<tr><td>${row.join('<td>')}</table>`
const piped = (...row) =>
  `| ${row.map((_, n) => `P${n}`).join(' | ')} |\n|${' --- |'.repeat(row.length)}\n| ${row.join(' | ')} |`
const katex = (source, glyphs) =>
  `<p>So <span class="katex"><span class="katex-mathml">${source}</span><span class="katex-html">${glyphs}</span></span>.</p>`
const TABS = `**Linux**\n\n${fence('apt install tide')}\n\n**Windows**\n\n${fence('winget install tide')}`
const LINUX = '<pre>apt install tide</pre>'
const WINDOWS = '<pre>winget install tide</pre>'

const CASES = {
  "a server's directory index": [
    '<pre><a href="../">../</a>\n<a href="tide-2.0-x64.zip">tide-2.0-..&gt;</a>  81M\n<a href="old%20builds/">old builds/</a>   -</pre>',
    '[../](https://site.example/)\n[tide-2.0-..>](https://site.example/a/tide-2.0-x64.zip) 81M\n[old builds/](https://site.example/a/old%20builds/) -',
  ],
  'cross-references in code': [
    '<pre>#include "<a href="tide.h">tide.h</a>"\n<a href="Tide.html">Tide</a> t;</pre>',
    fence('#include "tide.h"\nTide t;'),
  ],
  'a formula in an attribute': [
    '<p>So <span data-formula="h = A\\cos t"><svg aria-hidden="true"><path d="M0 0"/></svg></span>.</p><section data-formula="a+b"><svg></svg></section>',
    'So $h = A\\cos t$.\n\n$$a+b$$',
  ],
  'KaTeX without its MathML tags': [
    katex('c=gdc=\\sqrt{gd}', '<span>c</span><span>=</span><span>gd\u200b</span>'),
    'So $c=\\sqrt{gd}$.',
  ],
  'KaTeX whose glyphs are drawn in another order': [
    katex('a b \\frac{a}{b}', 'ba'),
    'So $\\frac{a}{b}$.',
  ],
  'KaTeX with a glyph on each line': [katex('\n \n x\n \n 2\n \n x^2\n ', 'x2'), 'So $x^2$.'],
  'a matrix': [
    '<p><math><mfenced open="[" close="]"><mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd><mtd>4</mtd></mtr></mtable></mfenced></math> it is.</p>',
    '$[\\begin{matrix} 1 & 2 \\\\ 3 & 4 \\end{matrix}]$ it is.',
  ],
  'icons in cells': [
    cells(
      'Backups',
      '<svg role="img" aria-label="Included"><path/></svg>',
      '<svg aria-hidden="true"></svg><span class="sr-only">Yes</span>',
      '<svg><title>No</title></svg>',
      '<i class="tick" title="Partly"></i>',
    ),
    piped('Backups', 'Included', 'Yes', 'No', 'Partly'),
  ],
  'icons before items': [
    '<ul><li><svg role="img" aria-label="Not included"></svg>Support<li><i class="tick"></i><span class="visually-hidden">Included</span>Backups</ul>',
    '- Not included Support\n- Included Backups',
  ],
  'icons that only say what a click does': [
    '<p>See the <a href="/m">map<svg aria-label="External"></svg><span class="sr-only">new tab</span></a> for it.</p>',
    'See the [map](https://site.example/m) for it.',
  ],
  "a diagram's labels": [
    '<p>The flow: <svg><style>a{}</style><text>Ebb</text><g><text>Flood</text></g></svg></p>',
    'The flow: ![Ebb Flood]()',
  ],
  'text that a style strikes out': [
    '<style>.was, a:hover { text-decoration: line-through }</style><p>Now <span style="text-decoration: line-through">€46</span> €31, <span class="line-through">€9</span> €7 and <span class="was">€5</span> €4.</p>',
    'Now ~~€46~~ €31, ~~€9~~ €7 and ~~€5~~ €4.',
  ],
  'emphasis that stars could not mark': [
    '<p><b>注意：</b>请先备份，<b>再</b>升级。</p>',
    '<b>注意：</b>请先备份，**再**升级。',
  ],
  'code with no pre': [
    '<div><code style="white-space: pre"><span>def f():</span>\n<span>    return 1</span></code></div>',
    fence('def f():\n    return 1'),
  ],
  'code with no pre and no newline': [
    '<div><code style="white-space: pre"><span>def f():</span><span>    return 1</span></code></div>',
    fence('def f():\n    return 1'),
  ],
  'tokens that are no lines': [
    '<pre><code><span>npm run</span><span> build</span></code></pre>',
    fence('npm run build'),
  ],
  'a code element for each line': [
    '<pre><code>def f():</code><code>&nbsp;&nbsp;return 1</code></pre>',
    fence('def f():\n  return 1'),
  ],
  'a gutter of any class': [
    `<pre>${times(3, (n) => `<div class="flex"><span class="w-6">${n + 1}</span><span>let a${n}</span></div>`)}</pre>`,
    fence('let a0\nlet a1\nlet a2'),
  ],
  'a gutter with no box for a line': [
    '<pre><span class="x">9</span>if a:\n<span class="x">10</span>  b</pre>',
    fence('if a:\n  b'),
  ],
  'a gutter in a column of its own': [
    '<div><pre class="n">1\n2</pre><pre>a\nb</pre></div>',
    fence('a\nb'),
  ],
  'numbered lines with no pre': [
    `<div class="part">${times(2, (n) => `<div class="line"><a id="l${n}"></a><span class="lineno">  ${n + 1}</span>int a${n};</div>`)}</div>`,
    fence('int a0;\nint a1;'),
  ],
  'data that counts': [
    '<pre><span class="m">1</span> ebb\n<span class="m">2</span> flood</pre><div><pre>seq 2\necho</pre><pre>1\n2</pre></div>',
    [fence('1 ebb\n2 flood'), fence('seq 2\necho'), fence('1\n2')].join('\n\n'),
  ],
  'verse, which has lines too': [
    '<div><div class="line">The tide is out;</div><div class="line">the boats lie still.</div></div>',
    'The tide is out;\n\nthe boats lie still.',
  ],
  'a language inside the pre': [
    '<pre><div><span>python</span><button>Copy</button></div><code>a = 1</code></pre>',
    fence('a = 1', 'python'),
  ],
  "a file's name inside the pre": [
    '<pre><div>tide.py</div><code class="language-py">a = 1</code></pre>',
    `**tide.py**\n\n${fence('a = 1', 'py')}`,
  ],
  'a prompt before the code': ['<pre><span>$ </span><code>ls</code></pre>', fence('$ ls')],
  'tabs that name their panels': [
    `<div role="tablist"><button role="tab" aria-controls="l">Linux</button><button role="tab" aria-controls="w">Windows</button></div><div id="l">${LINUX}</div><div id="w" hidden>${WINDOWS}</div>`,
    TABS,
  ],
  'tabs in the order of their panels': [
    `<div><ul role="tablist"><li role="tab">Linux<li role="tab">Windows</ul><div><div role="tabpanel">${LINUX}</div><div role="tabpanel" hidden>${WINDOWS}</div></div></div>`,
    TABS,
  ],
  'tabs that are radio buttons': [
    `<div><div class="tabs"><input type="radio"><label>Linux</label><input type="radio"><label>Windows</label></div><div><div>${LINUX}</div><div style="display:none">${WINDOWS}</div></div></div>`,
    TABS,
  ],
  'an image with only a source': [
    '<p>See <picture><source srcset="/a.webp 1x, /b.webp 2x"><img alt="Tide"></picture></p>',
    'See ![Tide](https://site.example/a.webp)',
  ],
  'neighbouring boxes': [
    '<div><span>GET</span><span>/tides</span><span>List the tides</span></div><div><span class="type">string</span><span class="flag">required</span></div>',
    'GET /tides List the tides\n\nstring required',
  ],
  'the parts of a word, a name or a price': [
    '<p><span class="cap">T</span><span class="rest">ides</span></p><p><span style="color:red">har</span><span style="color:blue">bour</span></p><div><span class="a">os.</span><span class="b">path</span></div><div><span class="a">$</span><span class="b">12</span><span class="c">.99</span></div>',
    'Tides\n\nharbour\n\nos.path\n\n$12.99',
  ],
  'a table and a heading made of roles': [
    '<div role="heading" aria-level="3">Tides</div><div role="table"><div role="row"><span role="columnheader">P0</span><span role="columnheader">P1</span></div><div role="row"><span role="cell">a</span><span role="cell">b</span></div></div>',
    `### Tides\n\n${piped('a', 'b')}`,
  ],
}

for (const [name, [html, expected]] of Object.entries(CASES)) {
  test(name, async (t) => {
    const page = site(
      'Title',
      `<article><h1>Title</h1><p>${prose(1)}</p>${html}<p>${prose(2)}</p></article>`,
    )
    for (const mode of ['full', 'main']) {
      const { markdown, notes } = await open(t).convert(page, { url, mode })
      assert.equal(markdown.split(prose(1))[1].split(prose(2))[0].trim(), expected, mode)
      assert.equal(notes, undefined)
    }
  })
}

test('a long script or style sheet ends where a browser ends it, wherever that falls', async (t) => {
  const uplink = open(t)
  for (let length = 8180; length < 8210; length++) {
    const code = 'a<b;'.repeat(3000).slice(0, length)
    const html = `<p>One<script>${code}</SCRIPT >two<style>${code}</style>three<script>${code}<!--<script>${code}</script>${code}--></script>four`
    assert.equal((await uplink.convert(html, { mode: 'full' })).markdown, 'Onetwothreefour')
  }
})
