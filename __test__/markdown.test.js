import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open } from './support/index.js'

const url = 'https://site.example/a/b'
const F = '```'

const CASES = {
  'headings and paragraphs': [
    '<h1>One <a href="#one">¶</a></h1><p>a\n  b<br>c<h3><div>Three</div><div>parts</div></h3>',
    '# One\n\na b\nc\n\n### Three parts',
  ],
  'emphasis keeps spaces outside its marks': [
    '<p>a<b> b </b>c <i></i><b>d</b><b>e</b> <del>f</del> x<sup>2</sup>',
    'a **b** c **de** ~~f~~ x<sup>2</sup>',
  ],
  'nested and numbered lists': [
    '<ol start=9><li>a<ul><li>b</li></ul><li><p>c</p></ol><ul><li>d</li><ul><li>e</ul></ul>',
    '9. a\n   - b\n10. c\n\n- d\n  - e',
  ],
  'task lists': [
    '<ul><li><input type=checkbox disabled checked> done<li><input type=checkbox disabled> open</ul>',
    '- [x] done\n- [ ] open',
  ],
  'definition lists': [
    '<dl><dt>Term<dd><p>Meaning</dd><dt>Next<dd>More</dl>',
    '**Term**\n: Meaning\n\n**Next**\n: More',
  ],
  'nested quotes': [
    '<blockquote><p>a<blockquote>b</blockquote><p>c</blockquote>',
    '> a\n>\n> > b\n>\n> c',
  ],
  'absolute links that honour base': [
    '<base href="/docs/"><p><a href="x (1)">[x]</a> <a href="javascript:go()">js</a>',
    '[\\[x\\]](https://site.example/docs/x%20%281%29) js',
  ],
  'a link around blocks is written once': [
    '<a href=/p><h2>Title</h2><p>Teaser</p></a>',
    '## [Title](https://site.example/p)\n\nTeaser',
  ],
  'images, lazy or inline': [
    `<p><img alt=Cat src="data:," data-src=c.png> <img alt="A chart" src="data:image/png;base64,${'A'.repeat(1e5)}">`,
    '![Cat](https://site.example/a/c.png) ![A chart]()',
  ],
  'text that looks like Markdown stays text': [
    '<p># a<p>1. b<p>```<p>*c* snake_case [d](e) &lt;f&gt; 2 * 3',
    '\\# a\n\n1\\. b\n\n\\`\\`\\`\n\n\\*c\\* snake_case [d\\](e) \\<f> 2 * 3',
  ],
  'scripts, styles and hidden text go': [
    '<style>p{}</style><script>x()</script><p>Shown<span hidden>a</span><span style="DISPLAY: none">b</span>',
    'Shown',
  ],
  'inline code': [
    '<p><code>a`b</code> <code><a href=/v>Vec</a></code>',
    '``a`b`` [`Vec`](https://site.example/v)',
  ],
  'code keeps its whitespace and language': [
    '<pre><code class="language-py">if a:\n\n\tb  = "&lt;"\n</code></pre>',
    `${F}py\nif a:\n\n\tb  = "<"\n${F}`,
  ],
  'a fence inside code': [`<pre>${F}js\nx\n${F}</pre>`, `\`${F}\n${F}js\nx\n${F}\n\`${F}`],
  'code in a list': [
    '<ul><li>Run:<pre>a\n\n  b</pre></ul>',
    `- Run:\n\n  ${F}\n  a\n\n    b\n  ${F}`,
  ],
  'a span for each line, in a figure': [
    '<figure><pre data-language=py><code><span data-line>if a:</span>\n<span data-line> </span>\n<span data-line>    <span>b</span>()</span></code></pre></figure>',
    `${F}py\nif a:\n \n    b()\n${F}`,
  ],
  'lines with no newline between them': [
    '<pre><code><span class=line>a</span><span class=line></span><span class=line>  b</span></code></pre>',
    `${F}\na\n\n  b\n${F}`,
  ],
  'a div for each line': [
    '<pre class="language-js"><div class=token-line>f(<br></div><div class=token-line>\t1)<br></div></pre>',
    `${F}js\nf(\n\t1)\n${F}`,
  ],
  'a gutter in a table': [
    '<div class="highlight-c"><table><tr><td class=linenos><pre>1\n2</pre><td class=code><pre>int a;\n  b;</pre></table></div>',
    `${F}c\nint a;\n  b;\n${F}`,
  ],
  'a row for each line': [
    '<table><tr><td class=blob-num><td class=blob-code>a {<tr><td class=blob-num><td class=blob-code>  b }</table>',
    `${F}\na {\n  b }\n${F}`,
  ],
  'line numbers and a copy button inside the code': [
    '<pre><button>Copy</button><code><span class=ln>1</span>x = 1\n<span class=ln>2</span>y = 2</code></pre>',
    `${F}\nx = 1\ny = 2\n${F}`,
  ],
  footnotes: [
    '<p>Claim<sup><a href="#fn1" id=r1>1</a></sup><ol><li id=fn1>Source <a href="#r1">↩</a></ol>',
    'Claim[^1]\n\n[^1]: Source',
  ],
  'maths from KaTeX, MathJax and MathML': [
    '<p><span class=katex><math><mi>x</mi><annotation encoding="application/x-tex">x_1^*</annotation></math><span aria-hidden=true>x1</span></span> <math><mfrac><mn>1</mn><mi>n</mi></mfrac></math></p><script type="math/tex; mode=display">a<b</script>',
    '$x_1^*$ $\\frac{1}{n}$\n\n$$a<b$$',
  ],
  'a huge stylesheet before the text': [
    `<style>${'a{color:red}'.repeat(13_000)}</style><p>Text`,
    'Text',
  ],
  'a data table': [
    '<table><caption>C</caption><tr><th>A<th>B<tr><td>x|y<td><p>1<p>2</table>',
    'C\n\n| A | B |\n| --- | --- |\n| x\\|y | 1<br>2 |',
  ],
  'spans keep their columns': [
    '<table><tr><th colspan=2>A<th>B<tr><td rowspan=2>1<td>2<td>3<tr><td>4<td>5</table>',
    '| A |  | B |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n|  | 4 | 5 |',
  ],
  'a layout table': [
    '<table><tr><td><h1>T</h1><table><tr><td>a<td>b<tr><td>c<td>d</table></table>',
    '# T\n\n| a | b |\n| --- | --- |\n| c | d |',
  ],
  'misnested tags': ['<p><b>a<p>b</b> c<table>d<tr><td>e</table>', '**a**\n\n**b** cd\n\ne'],
}

for (const [name, [html, markdown]] of Object.entries(CASES)) {
  test(name, async (t) => {
    for (const mode of ['full', 'main'])
      assert.equal((await open(t).convert(html, { url, mode })).markdown, markdown, mode)
  })
}

test('a string is not decoded again, and bytes are', async (t) => {
  const html = '<meta charset=latin1><title> é </title><p>é'
  for (const body of [html, Buffer.from(html, 'latin1')])
    assert.deepEqual(await open(t).convert(body), { title: 'é', markdown: 'é' })
  await assert.rejects(open(t).convert(7), { code: 'WEB_INVALID_ARGUMENT' })
})

test('4,096 nested elements convert, and more are refused by name', async (t) => {
  for (const tag of ['div', 'blockquote', 'span']) {
    assert.match((await open(t).convert(`${`<${tag}>`.repeat(4094)}deep`)).markdown, /deep$/)
    for (const count of [4095, 100_000]) {
      await assert.rejects(open(t).convert(`<${tag}>`.repeat(count)), {
        code: 'WEB_FETCH_TOO_LARGE',
        message: /4096 nested/,
      })
    }
  }
})

test('the event loop runs while a page converts', async (t) => {
  let turns = 0
  const timer = setInterval(() => turns++, 0)
  await open(t).convert('<p>word <b>bold</b></p>'.repeat(200_000))
  clearInterval(timer)
  assert.ok(turns > 1)
})
