/** Pages and peers that are built to exhaust their reader, and a capped process that meets them. */
import { fileURLToPath } from 'node:url'
import { brotliCompressSync, constants, deflateSync, gzipSync } from 'node:zlib'
import { WebSocketServer } from 'ws'
import { startMockGateway } from '../../scripts/lib/mock-gateway.js'
import { exec } from './index.js'
import { prose, times } from './pages.js'
import { flate, pdf, textAt } from './pdf.js'
import { redirect, serve } from './servers.js'

const TOO_LARGE = 'WEB_FETCH_TOO_LARGE'
const REFUSED = 'WEB_UNSUPPORTED_CONTENT_TYPE'
const READ = 'read'
const MIB = 1 << 20
const nested = (tag, inside, depth = 4000) => `<p>${prose(1)}</p>${tag.repeat(depth)}${inside}`
const packed = (coding, body) => ({
  headers: { 'content-type': 'text/html', 'content-encoding': coding },
  body,
})
const asPdf = (body) => ({ headers: { 'content-type': 'application/pdf' }, body })

function endless(_, response) {
  const write = () => response.write('x'.repeat(65_536), (error) => error || write())
  response.writeHead(200, { 'content-type': 'text/plain' })
  write()
}

/** Each name has its route, and the outcomes that are right. */
function pages() {
  const zeros = Buffer.alloc(64 * MIB, ' ')
  // One frame of blocks that each repeat a byte 131,072 times.
  const zstd = Buffer.from(`28b52ffd0058${'02001020'.repeat(80_000)}03001020`, 'hex')
  const words = textAt(72, 700, 'Words')
  return {
    '100,000 nested elements': ['<div>'.repeat(100_000), TOO_LARGE],
    '100,000 nested tables': ['<table><td>'.repeat(100_000), TOO_LARGE],
    '100,000 formatting tags': [times(100_000, (n) => `<b class=c${n}>x`), TOO_LARGE],
    '300,000 attributes': [`<p ${times(300_000, (n) => `a${n} `)}>x`, READ],
    'a long attribute in each paragraph': [
      `<p><b class="${'a '.repeat(MIB / 4)}">${'<p>x'.repeat(50_000)}`,
      TOO_LARGE,
    ],
    'six million elements': ['<br>'.repeat(6_000_000), TOO_LARGE],
    'huge table spans': [
      `<table><tr><th>a<th>b${'<tr><td colspan=65535 rowspan=65535>a<td colspan=99999999999>b'.repeat(20_000)}`,
      READ,
    ],
    'a long base under many links': [
      `<base href="/${'b'.repeat(1900)}/">${'<a href=x>y</a> '.repeat(100_000)}`,
      READ,
    ],
    'nested quotes around many lines': [nested('<blockquote>', 'x<br>'.repeat(100_000)), READ],
    'nested gutters around digits': [
      `<pre>${nested('<span class=ln>', `${'1'.repeat(MIB / 2)}x`)}`,
      READ,
      TOO_LARGE,
    ],
    'nested posts around hidden nodes': [
      nested('<div class="post comment"><b class=author>A</b>', '<meta>'.repeat(100_000), 2000),
      READ,
      TOO_LARGE,
    ],
    'nested formulas': [nested('<span class=katex>', 'x<i></i>'.repeat(100_000)), READ, TOO_LARGE],
    'a long class above many lines': [
      `<div class="${'a'.repeat(MIB / 2)}">${'<div><i class=line>x</i></div>'.repeat(20_000)}`,
      READ,
      TOO_LARGE,
    ],
    'nested headings around a long text': [
      nested('<h1><div>', prose(2, 10_000), 2000),
      READ,
      TOO_LARGE,
    ],
    'a gzip bomb': [packed('gzip', gzipSync(zeros)), TOO_LARGE],
    'a brotli bomb': [
      packed('br', brotliCompressSync(zeros, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } })),
      TOO_LARGE,
    ],
    'a zstd bomb': [packed('zstd', zstd), TOO_LARGE],
    'a redirect loop': [redirect('?again'), 'WEB_REDIRECT_BLOCKED'],
    'an endless body': [endless, TOO_LARGE],
    'a broken PDF': [asPdf(pdf([words]).subarray(0, 300)), REFUSED],
    'a deeply nested PDF': [
      asPdf(pdf([words], { pageFields: `/Deep ${'['.repeat(100_000)}${']'.repeat(100_000)}` })),
      REFUSED,
      READ,
    ],
    'a PDF with nested content': [asPdf(pdf([`${words}${'['.repeat(100_000)}`])), REFUSED, READ],
    'an inflating PDF': [
      asPdf(
        pdf([flate(deflateSync(Buffer.alloc(600 * MIB, ' '), { level: 1 }))], {
          filter: '/Filter [/FlateDecode /FlateDecode]',
        }),
      ),
      REFUSED,
    ],
    'a PDF of a million words on one spot': [
      asPdf(
        pdf([flate(deflateSync(words.repeat(1_000_000)))], {
          filter: '/Filter [/FlateDecode /FlateDecode]',
        }),
      ),
      REFUSED,
    ],
  }
}

/** @returns For each case: `{ outcome, allowed, chars, ms }`. */
export async function meetHostile(t) {
  const all = Object.entries(pages())
  const site = await serve(
    t,
    Object.fromEntries(all.map(([, [route]], index) => [`/${index}`, route])),
  )
  const huge = Buffer.alloc(64 * MIB, ' ')
  const gateway = await startMockGateway({
    onTurn: ({ socket }) => new Promise((resolve) => socket.send(huge, resolve)),
  })
  const browser = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (socket) =>
    socket.on('error', () => {}).send(Buffer.alloc(200 * MIB, ' ')),
  )
  t.after(() => (gateway.close(), browser.close()))
  await new Promise((resolve) => browser.on('listening', resolve))
  const cases = [
    ...all.map(([name, [, ...allowed]], index) => ({
      name,
      allowed,
      fetch: { url: `${site.url}/${index}`, source: 'http' },
    })),
    {
      name: 'an oversized CDP message',
      allowed: ['WEB_FETCH_BROWSER_FAILED'],
      fetch: { url: site.url, source: 'cdp' },
    },
    {
      name: 'an oversized gateway message',
      allowed: ['JIUWEN_DISCONNECTED'],
      chat: { text: 'hi' },
    },
  ]
  const settings = {
    fetch: { allowHosts: ['127.0.0.1'], cdpEndpoint: `ws://127.0.0.1:${browser.address().port}/x` },
    jiuwen: { gatewayURL: gateway.url, recoverOnDrop: false },
  }
  const results = {}
  for (const { name, allowed, ...job } of cases) {
    const { code, stdout, stderr } = await runCapped('-d 1048576', { settings, ...job })
    results[name] = {
      ...(code === 0 ? JSON.parse(stdout) : { outcome: `died: ${stderr.slice(0, 200)}` }),
      allowed,
    }
  }
  return results
}

/** Runs one call in a process of its own, under these arguments of `ulimit`. */
export function runCapped(limit, job, options) {
  const runner = fileURLToPath(new URL('one-call.js', import.meta.url))
  return exec(
    'sh',
    ['-c', `ulimit ${limit} && exec "$@"`, 'sh', process.execPath, runner, JSON.stringify(job)],
    options,
  )
}
