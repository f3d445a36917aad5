/** Runs real web applications on loopback, and fills them with this project's own docs and source. */
import { execFileSync, spawn } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { cache, once, root, run } from '../../scripts/lib/run.js'
import { nodePackages, pythonPackages } from '../../scripts/lib/setup.js'
import { loadSupport } from './support.js'

/** @typedef {{ name: string, url: string }} ApplicationPage */

const NODE_PACKAGES = [
  'datatables.net@3',
  'datatables.net-dt@3',
  'docsify@5',
  'swagger-ui-dist@5',
  'tiddlywiki@5',
]
const PYTHON_PACKAGES = [
  'mkdocs-material~=9.6',
  'trac==1.6',
  'setuptools<80',
  'django-machina==1.3.1',
]
const modules = join(cache, 'applications', 'node_modules')
const { freePort } = await loadSupport('servers')
const own = (/** @type {string} */ path) => readFileSync(join(root, path), 'utf8')

/** Starts them all. Gitea comes from conda-forge, so `micromamba` must be installed. */
export async function startApplications() {
  nodePackages('applications', NODE_PACKAGES)
  const python = pythonPackages('python-applications', PYTHON_PACKAGES)
  const folder = mkdtempSync(join(tmpdir(), 'uplink-applications-'))
  /** @type {import('node:child_process').ChildProcess[]} */
  const children = []
  const stop = async () => {
    for (const child of children) child.kill('SIGKILL')
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  }
  /** @type {Start} */
  const start = async (port, command, args) => {
    const child = spawn(command, args, { stdio: 'ignore', cwd: folder })
    children.push(child)
    const origin = `http://127.0.0.1:${port}`
    while (!(await fetch(origin).catch(() => false))) {
      if (child.exitCode !== null) throw new Error(`${command} did not start.`)
      await sleep(200)
    }
    return origin
  }
  try {
    const gitea = await startGitea(folder, start)
    const pages = [
      ...gitea.pages,
      ...(await startStaticSites(folder, start, python, gitea.specification)),
      ...(await startWikisAndForum(folder, start, python)),
    ]
    return { pages, stop }
  } catch (error) {
    await stop()
    throw error
  }
}

/** @typedef {(port: number, command: string, args: string[]) => Promise<string>} Start */

/** @type {(application: string, origin: string, paths: string[]) => ApplicationPage[]} */
const pagesOf = (application, origin, paths) =>
  paths.map((path) => ({ name: `${application} ${path}`, url: origin + path }))

/**
 * @param {string} folder
 * @param {Start} start
 */
async function startGitea(folder, start) {
  const installed = join(cache, 'gitea')
  once(installed, 'gitea 1.25', 'Installing Gitea', () =>
    run('micromamba', [
      'create',
      '-qy',
      '-p',
      join(installed, 'env'),
      '-c',
      'conda-forge',
      'gitea=1.25',
    ]),
  )
  const port = await freePort()
  const settings = join(folder, 'gitea.ini')
  writeFileSync(
    settings,
    `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT=true\nWORK_PATH=${join(folder, 'gitea')}\n` +
      `[server]\nHTTP_ADDR=127.0.0.1\nHTTP_PORT=${port}\nROOT_URL=http://127.0.0.1:${port}/\n` +
      'DISABLE_SSH=true\nOFFLINE_MODE=true\n[database]\nDB_TYPE=sqlite3\n[security]\nINSTALL_LOCK=true\n' +
      '[cron.update_checker]\nENABLED=false\n[other]\nSHOW_FOOTER_TEMPLATE_LOAD_TIME=false\n',
  )
  const program = join(installed, 'env/bin/gitea')
  const origin = await start(port, program, ['web', '-c', settings])
  const user = ['--username=tester', '--password=benchmark', '--email=tester@example.com']
  execFileSync(program, ['-c', settings, 'admin', 'user', 'create', '--admin', ...user])
  /** @type {(path: string, body: object, method?: string) => Promise<any>} */
  const send = async (path, body, method = 'POST') => {
    const authorization = `Basic ${btoa('tester:benchmark')}`
    const headers = { authorization, 'content-type': 'application/json' }
    const reply = await fetch(`${origin}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    })
    if (!reply.ok) throw new Error(`Gitea refused ${path}: ${await reply.text()}`)
    return reply.json()
  }
  const base64 = (/** @type {string} */ text) => Buffer.from(text).toString('base64')
  const repo = '/repos/tester/uplink'
  await send('/user/repos', { name: 'uplink', auto_init: true, readme: 'Default' })
  const source = own('src/deadline.rs')
  const { content } = await send(`${repo}/contents/deadline.rs`, { content: base64(source) })
  await send(`${repo}/contents/reading.md`, { content: base64(own('docs/reading.md')) })
  const changed = base64(source.replaceAll('Duration', 'Span'))
  await send(
    `${repo}/contents/deadline.rs`,
    { content: changed, sha: content.sha, new_branch: 'span' },
    'PUT',
  )
  const [body, ...comments] = own('docs/sign-in.md').split('\n\n').slice(1, 12)
  await send(`${repo}/issues`, { title: 'Signing in', body })
  for (const comment of comments) await send(`${repo}/issues/1/comments`, { body: comment })
  await send(`${repo}/pulls`, { title: 'Rename a type', body, head: 'span', base: 'main' })
  await send(`${repo}/wiki/new`, { title: 'Home', content_base64: base64(own('README.zh.md')) })
  const paths = [
    '',
    '/src/branch/main/deadline.rs',
    '/src/branch/main/reading.md',
    '/issues',
    '/issues/1',
  ]
  paths.push(
    '/pulls/2',
    '/pulls/2/files',
    '/commits/branch/main',
    '/blame/branch/main/deadline.rs',
    '/wiki',
  )
  return {
    pages: pagesOf('Gitea', `${origin}/tester/uplink`, paths),
    specification: await (await fetch(`${origin}/swagger.v1.json`)).text(),
  }
}

/**
 * @param {string} folder
 * @param {Start} start
 * @param {(program: string) => string} python
 * @param {string} specification Gitea's API, which has several hundred operations.
 */
async function startStaticSites(folder, start, python, specification) {
  const site = join(folder, 'site')
  mkdirSync(site)
  /** @type {(name: string, head: string, body: string) => void} */
  const writePage = (name, head, body) =>
    writeFileSync(join(site, name), `<!doctype html><meta charset=utf-8>${head}<body>${body}`)
  const sheet = (/** @type {string} */ path) => `<link rel=stylesheet href=/${path}>`
  const script = (/** @type {string} */ path) => `<script src=/${path}></script>`
  for (const name of ['datatables.net', 'datatables.net-dt', 'docsify', 'swagger-ui-dist'])
    cpSync(join(modules, name), join(site, name), { recursive: true })

  const crates = [...own('Cargo.lock').matchAll(/name = "(.*)"\nversion = "(.*)"/g)]
  writeFileSync(
    join(site, 'crates.json'),
    JSON.stringify({ data: crates.map((found) => found.slice(1)) }),
  )
  writePage(
    'table.html',
    `<title>Crates</title>${sheet('datatables.net-dt/css/dataTables.dataTables.css')}`,
    '<h1>Crates</h1><table id=crates class=display><thead><tr><th>Name<th>Version</thead></table>' +
      `${script('datatables.net/js/dataTables.js')}<script>new DataTable('#crates', { ajax: 'crates.json' })</script>`,
  )
  writeFileSync(join(site, 'api.json'), specification)
  writePage(
    'api.html',
    `<title>API</title>${sheet('swagger-ui-dist/swagger-ui.css')}`,
    `<div id=ui></div>${script('swagger-ui-dist/swagger-ui-bundle.js')}` +
      "<script>SwaggerUIBundle({ url: 'api.json', dom_id: '#ui', validatorUrl: null })</script>",
  )
  cpSync(join(root, 'docs'), join(site, 'guide'), { recursive: true })
  writePage(
    'guide/index.html',
    sheet('docsify/dist/themes/core.css'),
    `<div id=app></div><script>$docsify = { homepage: 'tools.md' }</script>${script('docsify/dist/docsify.js')}`,
  )
  writeFileSync(
    join(folder, 'mkdocs.yml'),
    `site_name: Manual\ndocs_dir: ${join(root, 'docs')}\ntheme: { name: material, font: false }\n` +
      'markdown_extensions: [tables, pymdownx.superfences, { pymdownx.highlight: { linenums: true } }, { toc: { permalink: true } }]\n',
  )
  run(python('mkdocs'), [
    'build',
    '-q',
    '-f',
    join(folder, 'mkdocs.yml'),
    '-d',
    join(site, 'manual'),
  ])

  const port = await freePort()
  const server = ['-m', 'http.server', '-b', '127.0.0.1', '-d', site, String(port)]
  const origin = await start(port, python('python'), server)
  return [
    ...pagesOf('DataTables', origin, ['/table.html']),
    ...pagesOf('Swagger UI', origin, ['/api.html']),
    ...pagesOf('docsify', origin, ['/guide/', '/guide/#/reading', '/guide/#/architecture']),
    ...pagesOf('MkDocs Material', origin, ['/manual/tools/', '/manual/figures/', '/manual/sites/']),
  ]
}

/**
 * @param {string} folder
 * @param {Start} start
 * @param {(program: string) => string} python
 */
async function startWikisAndForum(folder, start, python) {
  const [tiddlyPort, tracPort, forumPort] = [await freePort(), await freePort(), await freePort()]
  const tiddlyWiki = join(modules, 'tiddlywiki/tiddlywiki.js')
  execFileSync(process.execPath, [tiddlyWiki, 'wiki', '--init', 'server'], { cwd: folder })
  const listen = [tiddlyWiki, 'wiki', '--listen', `port=${tiddlyPort}`]
  const tiddly = await start(tiddlyPort, process.execPath, listen)
  execFileSync(
    python('trac-admin'),
    [join(folder, 'trac'), 'initenv', 'Trac', 'sqlite:db/trac.db'],
    { stdio: 'ignore' },
  )
  const trac = await start(tracPort, python('tracd'), [
    '-s',
    '-b',
    '127.0.0.1',
    '-p',
    String(tracPort),
    'trac',
  ])
  const forumArguments = [
    join(root, 'bench/lib/forum.py'),
    folder,
    String(forumPort),
    join(root, 'docs/jiuwen.md'),
  ]
  const forum = await start(forumPort, python('python'), forumArguments)
  const thread = '/forum/reading-pages-1/'
  return [
    ...pagesOf('TiddlyWiki', tiddly, ['/']),
    ...pagesOf('Trac', trac, [
      '/wiki/WikiFormatting',
      '/wiki/WikiProcessors',
      '/wiki/TracIni',
      '/roadmap',
    ]),
    ...pagesOf('django-machina', forum, ['/', thread, `${thread}topic/thread-1-1/`]),
  ]
}
