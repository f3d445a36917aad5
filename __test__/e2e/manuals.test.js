/** Real manuals in a real DSH: no member of a page is missing, and a whole site answers a question. */
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { cache } from '../../scripts/lib/run.js'
import { debianFile, nodePackages } from '../../scripts/lib/setup.js'
import { executable } from '../support/browser.js'
import { installPlugin, startWeb } from '../support/dsh.js'
import { until } from '../support/index.js'
import { serve, serveFolder } from '../support/servers.js'

const OPERATIONS = ['ports', 'gauges', 'readings', 'alerts', 'keepers'].flatMap((things) => [
  { method: 'get', path: `/${things}`, summary: `List the ${things}` },
  { method: 'post', path: `/${things}`, summary: `Add to the ${things}` },
  { method: 'put', path: `/${things}/{id}`, summary: `Replace one of the ${things}` },
  { method: 'delete', path: `/${things}/{id}`, summary: `Remove one of the ${things}` },
])

function swaggerRoutes() {
  nodePackages('swagger-ui', ['swagger-ui-dist@5'])
  const asset = (name, type) => ({
    headers: { 'content-type': type },
    body: readFileSync(join(cache, 'swagger-ui/node_modules/swagger-ui-dist', name)),
  })
  const paths = {}
  for (const { method, path, summary } of OPERATIONS)
    (paths[path] ??= {})[method] = {
      summary,
      tags: [path.split('/')[1]],
      responses: { 200: { description: 'Done' } },
    }
  const spec = {
    openapi: '3.0.3',
    info: {
      title: 'Tides',
      version: '1',
      description: 'Readings from the gauges of every port on the estuary, as they come in.',
    },
    paths,
  }
  return {
    '/swagger': `<title>Swagger UI</title><link rel=stylesheet href=/ui.css><div id=swagger-ui></div><script src=/ui.js></script>
      <script>SwaggerUIBundle({ url: '/spec.json', dom_id: '#swagger-ui', deepLinking: true, validatorUrl: null })</script>`,
    '/spec.json': { headers: { 'content-type': 'application/json' }, body: JSON.stringify(spec) },
    '/ui.css': asset('swagger-ui.css', 'text/css'),
    '/ui.js': asset('swagger-ui-bundle.js', 'text/javascript'),
  }
}

/** Letters and digits alone, so that HTML and Markdown can be compared. */
const squash = (text) => text.replace(/[^\p{L}\p{N}]/gu, '')
const shownBy = (html) => squash(html.replace(/<[^>]*>|&\w+;|&#\w+;/g, ''))
const withoutAddresses = (markdown) => markdown.replace(/\]\([^)\s]*\)/g, ']')
const matches = (html, pattern) => Array.from(html.matchAll(pattern), ([, inner]) => shownBy(inner))

test('real manuals reach the model', async (t) => {
  const javadoc = readFileSync(
    debianFile(
      'openjdk-17-doc',
      'usr/share/doc/openjdk-17-jre-headless/api/java.base/java/util/HashMap.html',
    ),
    'utf8',
  )
  const rustdoc = readFileSync(
    debianFile('rust-doc', 'usr/share/doc/rust-doc/html/std/iter/trait.Iterator.html'),
    'utf8',
  )
  const site = await serve(t, {
    '/HashMap.html': javadoc,
    '/trait.Iterator.html': rustdoc,
    ...swaggerRoutes(),
  })
  const install = await installPlugin('web', {
    settings: { fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: executable } },
  })
  const web = await startWeb(t, install)

  /** Reads on as the results say, to the end of the page. */
  async function read(tool, input) {
    const result = await web.call(tool, input)
    const [, , window] = /<(web-content-\w+)>\n([^]*)\n<\/\1>/.exec(result) ?? assert.fail(result)
    const [, nextTool, nextInput] = /To read on, call (\w+) (\{.*\})$/.exec(result) ?? []
    return (
      window.replace(/^Title: .*\n\n/, '') +
      (nextTool ? `\n${await read(nextTool, JSON.parse(nextInput))}` : '')
    )
  }

  async function assertInOrder(tool, path, parts, least) {
    assert.ok(parts.length >= least, `only ${parts.length} parts were found in the source`)
    const text = squash(withoutAddresses(await read(tool, { url: site.url + path })))
    let from = 0
    for (const part of parts) {
      const at = text.indexOf(part, from)
      assert.ok(at >= 0, `${part} is missing`)
      from = at + part.length
    }
  }

  for (const tool of ['web_fetch', 'web_read']) {
    await t.test(`${tool} on Javadoc`, () =>
      assertInOrder(
        tool,
        '/HashMap.html',
        matches(javadoc, /<div class="member-signature">([^]*?)<\/div>/g),
        21,
      ),
    )

    await t.test(`${tool} on rustdoc`, () => {
      // A pop-up of notable traits is no part of a signature.
      const headingsAndMarks =
        /<(?:h[34] class="code-header[^"]*"|div class="stab (?:unstable|deprecated)")>([^]*?)<\/(?:h[34]|div)>/g
      return assertInOrder(
        tool,
        '/trait.Iterator.html',
        matches(rustdoc, headingsAndMarks).map((heading) => heading.split('Notabletraits')[0]),
        73,
      )
    })

    await t.test(`${tool} on Swagger UI`, async () => {
      const text = withoutAddresses(await read(tool, { url: `${site.url}/swagger` }))
        .replace(/[[\]]/g, '')
        .replace(/\s+/g, ' ')
      assert.deepEqual(
        OPERATIONS.filter(
          ({ method, path, summary }) =>
            !text.includes(`${method.toUpperCase()} ${path} ${summary}`),
        ),
        [],
        text,
      )
    })
  }

  await t.test(
    "a Chinese question is answered from PostgreSQL's root, and after a restart with no crawl",
    async () => {
      const manual = await serveFolder(
        t,
        debianFile('postgresql-doc-15', 'usr/share/doc/postgresql-doc-15/html'),
      )
      const input = {
        question: '怎么把备库切换成主库',
        keywords: ['promote standby to primary', 'failover'],
        site: manual.url,
      }
      // A slow machine needs a second call for the whole manual.
      const whole = await until(async () => {
        const text = await web.call('web_research', input)
        assert.ok(text.includes(`\n${manual.url}/warm-standby-failover.html`), text)
        return /Searched all \d{4} pages/.test(text) && text
      })
      assert.match(
        whole,
        /To trigger failover of a log-shipping standby server, run `pg_ctl promote`/,
      )
      await web.stop()
      manual.requests.length = 0
      const again = await (await startWeb(t, install)).call('web_research', input)
      const withoutNonce = (text) => text.replace(/web-content-\w+/g, '')
      assert.deepEqual([withoutNonce(again), manual.requests.length], [withoutNonce(whole), 0])
    },
  )
})
