/**
 * Runs the code blocks of the manual. `UPDATE_DOCS=1` writes the real output into the pages, and
 * `ONLY_DOCS=docs/a.md,README.md` limits a run to those pages.
 *
 * - `console`: each `$ ` line runs in a shell, and the lines below it are its output.
 * - `js`: a whole program. If it prints anything, the next block is `text` and shows that.
 * - `text` that starts with `> tool {arguments}`: a tool call, and what the model gets.
 * - `yaml`: settings, which the product must accept.
 * - `sh`: commands that are shown without output. Only the flags of `dsh-uplink` are checked.
 *
 * The blocks of a page run in order, and share a working folder and a DSH home.
 */
import assert from 'node:assert/strict'
import { cpSync, mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { readFlags } from '../../../lib/cli/flags.js'
import { Engine } from '../../../lib/engine.js'
import { root } from '../../../scripts/lib/run.js'
import { exec, tempFolder } from '../index.js'
import { exampleFiles } from './files.js'
import { installManuals } from './manuals.js'
import { blocksOf, MANUAL, rewriteBlock } from './markdown.js'
import { linesOf, matches, updated } from './output.js'
import { PORTS, startServers } from './servers.js'

/** The blocks that cannot be run. Each has its `page`, a text that it `contains`, and the `reason`. */
export const NOT_RUN = [
  {
    page: 'docs/mcp.md',
    contains: 'transport: stdio',
    reason: "These are the gateway's settings. e2e/mcp.test.js gives the real one such an entry.",
  },
]

/** The working folder, as the pages show it. */
const SHOWN_FOLDER = '/home/me'
const COMMAND = /^(?:\w+=\S* )*(?:(?:npx )?dsh-uplink|cat) /
const OUTSIDE_URL = /\b(?:http|ws)s?:\/\/(?!localhost\b|127\.0\.0\.1\b)/
const TOOL_CALL = /^> (\w+) (\{.*\})$/m
const PASSIVE_LANGUAGES = ['text', 'markdown', 'mermaid']

const isExcused = (page, { value }) =>
  NOT_RUN.some((entry) => entry.page === page && value.includes(entry.contains))

/** Only the tests with a browser serve the web application. */
const needsBrowser = ({ lang, value }) =>
  ['console', 'js', 'text'].includes(lang) && value.includes(`localhost:${PORTS.app}`)

function writeProfile(home, patch) {
  const folder = join(home, 'profiles/web')
  mkdirSync(folder, { recursive: true })
  const manifest = { dsh: { profile: { bundles: ['dsh-uplink'] } } }
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest))
  writeFileSync(join(folder, 'cordis.patch.yml'), patch)
}

/** The block is a profile's patch, or only the `config` of our row in it. */
async function checkSettings(yaml) {
  const home = tempFolder()
  const isPatch = /^- /m.test(yaml)
  writeProfile(home, isPatch ? yaml : `- id: uplink\n  config:\n${yaml.replace(/^/gm, '    ')}`)
  const engine = new Engine()
  try {
    const { settings, findings } = await engine.run((call) => call.readProfile(home, 'web'))
    assert.deepEqual(engine.configure(settings), [])
    const faults = findings.filter(({ level }) => level !== 'ok')
    const isOurs = !isPatch || /\bid: (?:uplink|web)\s/.test(yaml)
    if (isOurs) assert.deepEqual(faults, [])
    else assert.notDeepEqual(faults, [], 'The product does not know these rows.')
  } finally {
    await engine.close()
  }
}

function checkFlags(script) {
  const calls = script.replaceAll('\\\n', '').matchAll(/(?:^|npx |exec )dsh-uplink (.*)/gm)
  for (const [, line] of calls) {
    const words = line.replace(/ [#|>].*/, '').match(/(?:"[^"]*"|'[^']*'|\S)+/g)
    readFlags(words.map((word) => word.replace(/^(["'])(.*)\1$/, '$2')))
  }
}

/** A folder with `dsh-uplink` and `npx`, as they are after `npm install dsh-uplink`. */
function commandFolder() {
  const folder = tempFolder()
  const scripts = {
    'dsh-uplink': `exec node '${join(root, 'lib/cli/index.js')}' "$@"`,
    npx: 'exec "$@"',
  }
  for (const [name, script] of Object.entries(scripts))
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  return folder
}

/** What all pages share: the servers, the files, and the index of PostgreSQL's manual. */
async function startWorld(t, { app, env: more, login }) {
  const manuals = installManuals()
  const servers = await startServers(t, manuals, app)
  const env = {
    ...process.env,
    PATH: [commandFolder(), dirname(process.execPath), process.env.PATH].join(delimiter),
    http_proxy: servers.proxy,
    https_proxy: servers.proxy,
    RES_OPTIONS: 'attempts:0',
    JIUWEN_GATEWAY_URL: servers.gatewayURL,
    NODE_TEST_CONTEXT: undefined,
    ...more,
  }
  // One call crawls for a limited time, so on a slow machine it takes several.
  async function crawl() {
    const home = tempFolder()
    const command = servers.toReal(
      `dsh-uplink research index --site http://localhost:${PORTS.postgresql}/ --allow-host localhost --json`,
    )
    for (let calls = 0; calls < 20; calls++) {
      const { code, stdout } = await exec('sh', ['-c', command], {
        env: { ...env, DSH_HOME: home },
      })
      assert.equal(code, 0, stdout)
      if (JSON.parse(stdout).sites[0].complete) return home
    }
    throw new Error("The crawl of PostgreSQL's manual does not end.")
  }
  let crawled
  const crawledHome = () => (crawled ??= crawl())
  return { ...servers, env, login, crawledHome, files: exampleFiles(manuals) }
}

/** Returns functions that run one page's examples, and give what they print. */
function openTerminal(world) {
  const folder = realpathSync(tempFolder())
  const home = tempFolder()
  for (const [name, content] of Object.entries(world.files))
    writeFileSync(join(folder, name), content)
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(root, join(folder, 'node_modules/dsh-uplink'))
  const env = { ...world.env, DSH_HOME: home }
  const shown = (text) =>
    linesOf(
      world.toShown(text).replaceAll(folder, SHOWN_FOLDER).replaceAll(home, `${SHOWN_FOLDER}/.dsh`),
    )
  let hasIndex = false

  async function prepare(code) {
    assert.doesNotMatch(code, OUTSIDE_URL, 'An example may name only the servers of the test.')
    if (!hasIndex && /site\b/.test(code) && code.includes(`:${PORTS.postgresql}`)) {
      cpSync(await world.crawledHome(), home, { recursive: true })
      hasIndex = true
    }
    if (code.includes('dsh-uplink doctor')) {
      const config = {
        fetch: { allowHosts: ['localhost'], cdpEnabled: false },
        search: {
          engines: ['searxng'],
          searxng: { baseURL: `http://localhost:${PORTS.searxng}` },
        },
      }
      writeProfile(home, world.toReal(JSON.stringify([{ id: 'uplink', config }])))
    }
    return world.toReal(code)
  }

  async function command(line) {
    assert.match(line, COMMAND, 'This command cannot be run, and NOT_RUN does not list it.')
    const real = await prepare(line)
    const loginUrl = /dsh-uplink login (\S+)/.exec(real)?.[1]
    const { stdout, stderr } = loginUrl
      ? await world.login(loginUrl, env)
      : await exec('sh', ['-c', `exec 2>&1\n${real}`], { cwd: folder, env })
    return shown(stderr + stdout)
  }

  async function program(code) {
    writeFileSync(join(folder, 'example.mjs'), await prepare(code))
    const result = await exec(process.execPath, ['example.mjs'], { cwd: folder, env })
    assert.equal(result.code, 0, result.stderr)
    return shown(result.stdout + result.stderr)
  }

  function tool(name, input) {
    const support = pathToFileURL(join(root, '__test__/support/index.js'))
    // That module clears the proxy and the home, which this process is meant to have.
    return program(`
      const env = { ...process.env }
      const { openTools } = await import('${support}')
      Object.assign(process.env, env)
      let close
      const tools = openTools({ after: (end) => (close = end) }, { fetch: { allowHosts: ['localhost'] } })
      console.log(await tools.call('${name}', ${input}))
      await close()`)
  }
  return { command, program, tool }
}

/** Runs a page's block, and compares or rewrites the output that the page shows for it. */
async function checkBlock(page, blocks, index, terminal) {
  const { lang, value } = blocks[index]

  /** Each step has the `prompt` lines, the `shown` output and the `actual` output. */
  function compare(at, steps) {
    const text = steps
      .flatMap(({ prompt, shown, actual }) => [
        ...prompt,
        ...(matches(shown, actual) ? shown : updated(shown, actual)),
      ])
      .join('\n')
    if (steps.every(({ shown, actual }) => matches(shown, actual))) return
    if (process.env.UPDATE_DOCS) return rewriteBlock(page, at, text)
    assert.equal(text, blocks[at].value)
    assert.fail('The output differs.')
  }

  if (lang === 'console') {
    assert.match(value, /^\$ /, 'A console block starts with a command.')
    const steps = []
    for (const step of value.split(/^\$ /m).slice(1)) {
      const [line] = /^(?:.*\\\n)*.*/.exec(step)
      const shown = linesOf(step.slice(line.length + 1))
      steps.push({ prompt: [`$ ${line}`], shown, actual: await terminal.command(line) })
    }
    return compare(index, steps)
  }
  assert.doesNotMatch(value, /^\$ /m, 'A command with its output belongs in a console block.')
  if (lang === 'js') {
    const actual = await terminal.program(value)
    const next = blocks[index + 1]
    if (actual.length === 0 && next?.lang !== 'text') return
    assert.equal(next?.lang, 'text', `No text block shows the output:\n${actual.join('\n')}`)
    return compare(index + 1, [{ prompt: [], shown: linesOf(next.value), actual }])
  }
  const call = lang === 'text' && TOOL_CALL.exec(value)
  if (call?.index === 0) {
    const shown = linesOf(value.slice(call[0].length + 1))
    const actual = await terminal.tool(call[1], call[2])
    return compare(index, [{ prompt: [call[0]], shown, actual }])
  }
  if (lang === 'yaml') return checkSettings(value)
  if (lang === 'sh') return checkFlags(value)
  if (lang === 'json') return void JSON.parse(value)
  assert.ok(PASSIVE_LANGUAGES.includes(lang), `No check knows a block in the language ${lang}.`)
}

/**
 * Adds a subtest for each block. With `browser` it takes the blocks that need one, and otherwise all
 * the others. `browser` has the `app`, more of the `env`, and `login(url, env)`, which acts as the person.
 */
export async function testExamples(t, browser) {
  const world = await startWorld(t, browser ?? {})
  const pages = process.env.ONLY_DOCS?.split(',') ?? MANUAL
  async function testPage(page) {
    const blocks = blocksOf(page)
    let terminal
    for (const [index, block] of blocks.entries()) {
      if (needsBrowser(block) !== Boolean(browser) || isExcused(page, block)) continue
      terminal ??= openTerminal(world)
      await t.test(`${page}:${block.position.start.line}`, () =>
        checkBlock(page, blocks, index, terminal),
      )
    }
  }
  await Promise.all(pages.map(testPage))
}
