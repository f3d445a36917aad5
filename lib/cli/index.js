#!/usr/bin/env node
/**
 * The `dsh-uplink` command.
 *
 * `flags.js` parses the command line. `fetch`, `read`, `search` and `research` then run on an engine
 * that takes its settings from the flags and its keys from the environment. `doctor` (`doctor.js`) and
 * `login` and `logout` (`sign-in.js`) get their engine from `profile.js`, which can read a DSH
 * profile, and so does `sites` (`sites.js`). The result goes to standard output, as text or as
 * JSON, and notes go to standard error.
 */
import { stripVTControlCharacters } from 'node:util'

import { runChecks, formatReport } from './doctor.js'
import { Engine, processHost } from '../engine.js'
import { usageError, readFlags } from './flags.js'
import { indexSettings } from './profile.js'
import { progressLine } from './progress.js'
import { login, logout } from './sign-in.js'
import { sites } from './sites.js'

const HELP = `Usage:
  dsh-uplink fetch URL       Print a page as Markdown, or the entry, #L10-L20 or #/json/pointer that it names
      --mode main|full|raw   The content (default), the whole visible page, or the source
      --mode outline|links   Its sections and entries, or all its links
      --mode site            The pages under the URL; --find filters them
      --mode image --json    A picture, a PDF's #page=N or a screenshot, in base64
      --source auto|http|cdp Where to get it (default: HTTP, then a browser if the page needs one)
      --wait-for SELECTOR    What the browser waits for
      --actions STEP         "click NAME", "fill NAME=VALUE" or "press KEY", before the page is read; repeat it for more
      --find WORDS           Only the passages that match best, a definition first; repeat it for other wordings
      --link-style absolute|short|none
      --member NAME          A file in an archive, or a PDF's attachment
      --charset NAME         The charset of a text that declares none or a wrong one, such as gbk
      --offset N             Where to start; a negative one counts from the end
      --max-chars N          How much to print (default: everything)
      --allow-host HOST      Allow a private host, host:port, *.domain or CIDR range; may be repeated
      --signed-in HOST       Read this host with its saved sign-in; may be repeated
  dsh-uplink read PATH       Print a file on this machine in the same way
      takes --mode, --find, --link-style, --member, --charset, --offset and --max-chars as in fetch
  dsh-uplink search WORDS    Search, with keys from the environment, such as TAVILY_API_KEY
      --engine NAME          tavily (default), searxng, deepseek, bocha, brave or exa; repeat it for fallback
      --searxng-url URL      The address of your SearXNG
      --max-results N        1 to 20
      --depth ultra-fast|fast|basic|advanced
      --topic general|news|finance
      --time-range day|week|month|year
      --base-url URL         Another address for Tavily
  dsh-uplink research WORDS  The passages that answer a question
      --keywords WORDS       Another wording, with the terms that the pages would use; may be repeated
      --url URL              Read this page instead of searching; may be repeated
      --site URL             Search the text of all pages under this URL; may be repeated
      --max-pages N          1 to 20 (default: 5); with --site, new downloads, up to 5000 (default)
      --fresh                Ask the site whether its indexed pages have changed
      --include-domains LIST Search only these domains; --exclude-domains leaves them out
      --max-chars N          How much to print (default: 4000)
      also --link-style, --allow-host and --signed-in as in fetch,
      and --time-range, --engine, --searxng-url and --base-url as in search
  dsh-uplink sites           List the sites whose index is kept
  dsh-uplink sites forget [URL]
                             Delete the index of a site, or all of them
  dsh-uplink login URL       Sign in to a site in a visible browser, so that its pages can be read as you
      --profile NAME         The DSH profile whose browser to use (default: web)
  dsh-uplink logout [HOST]   Forget the sign-in for a host, or all of them
  dsh-uplink doctor [NAME]   Try fetch, search and Jiuwen with a DSH profile's settings
      --profile NAME         The profile (default: web)
      --url URL              The page to try (default: example.com)

  --json                     Print the result, or the error, as JSON
  -h, --help                 Show this help
`

/**
 * A repeated header goes with the notes, so that the windows on standard output join to the whole.
 * @param {string} origin
 * @param {import('../native/binding.js').FetchResult} result
 * @param {{ 'max-chars'?: string }} flags
 */
function printedPage(origin, result, { 'max-chars': maxChars }) {
  const { lines, header, nextOffset, image } = result
  const isPart = result.offset > 0 || nextOffset !== undefined
  const limit = maxChars ? ` --max-chars ${maxChars}` : ''
  const notes = [
    origin,
    ...result.notes,
    lines && isPart && `Lines ${lines.first} to ${lines.last} of ${lines.total}.`,
    header && `The table's header is:\n${header.trimEnd()}`,
    nextOffset !== undefined && `To read on: --offset ${nextOffset}${limit}`,
    image && 'The image is only in the output of --json.',
  ]
  return { result, plain: result.markdown, notes: notes.filter((note) => typeof note === 'string') }
}

/**
 * The flags are passed on as they were typed, because the core reads `max-chars` as `maxChars` and
 * checks every value.
 * @type {Record<string, (engine: Engine, subject: string, flags: object) => Promise<{ result:
 *   object, plain: string, notes: string[] }>>}
 */
const COMMANDS = {
  async fetch(engine, url, flags) {
    const result = await engine.run((call) => call.fetch({ url, maxChars: 2 ** 31, ...flags }))
    return printedPage(`${result.url} (HTTP ${result.status}, ${result.source})`, result, flags)
  },
  async read(engine, path, flags) {
    const result = await engine.run((call) => call.read({ path, maxChars: 2 ** 31, ...flags }))
    return printedPage(String(result.path), result, flags)
  },
  async search(engine, query, flags) {
    const result = await engine.run((call) => call.search({ query, ...flags }))
    const sources = result.sources.map(({ title, url, snippet }, index) =>
      [`${index + 1}. ${title ?? ''}`, url, snippet].filter(Boolean).join('\n   '),
    )
    return {
      result,
      plain: [result.answer, ...sources].filter(Boolean).join('\n\n') || 'No results.',
      notes: result.notes ?? [],
    }
  },
  async research(engine, question, flags) {
    const progress = progressLine()
    progress.show({ pages: 0, done: 0 })
    const result = await engine
      .research({ question, ...flags }, progress.show)
      .finally(progress.clear)
    const extents = result.sites.map(
      ({ url, indexed, known }) => `${url} (searched ${indexed} of ${known} known pages)`,
    )
    const failures = result.pages.flatMap(({ url, error }) => (error ? [`${url}: ${error}`] : []))
    return {
      result,
      plain: result.markdown || 'No passages.',
      notes: [...extents, ...result.notes, ...failures],
    }
  },
}

/**
 * Removes escape sequences and control characters, so that a page cannot control the terminal.
 * @param {string} text
 */
const printable = (text) => stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, '')

async function main() {
  const { values, positionals } = readFlags(process.argv.slice(2))
  const {
    help,
    json,
    'allow-host': allowHosts,
    'signed-in': signedInHosts,
    'base-url': baseURL,
    'searxng-url': searxngURL,
    engine: engines = searxngURL ? ['searxng'] : undefined,
    url: urls,
    ...flags
  } = values
  const [command = '', ...words] = positionals
  if (help) return console.log(HELP.trimEnd())
  if (command === 'fetch' && words.slice(1).some((word) => word.includes('://')))
    throw usageError('fetch takes one URL.')
  if (command === 'doctor') {
    if (new Set([...words, flags.profile].filter(Boolean)).size > 1)
      throw usageError('doctor takes one profile.')
    const report = await runChecks({ profile: words[0], url: urls?.[0], ...flags })
    process.exitCode = Object.values(report)
      .flat()
      .some(({ level }) => level === 'error')
      ? 1
      : 0
    return console.log(json ? JSON.stringify(report, null, 2) : printable(formatReport(report)))
  }
  if ((command === 'login' && words.length === 1) || (command === 'logout' && words.length <= 1)) {
    const { result, plain } = await (command === 'login'
      ? login(words[0], flags.profile)
      : logout(words[0]))
    return console.log(json ? JSON.stringify(result, null, 2) : printable(plain))
  }
  if (command === 'sites') {
    const { result, plain } = await sites(words)
    return console.log(json ? JSON.stringify(result, null, 2) : printable(plain))
  }
  if (!Object.hasOwn(COMMANDS, command) || words.length === 0) {
    process.exitCode = 2
    return console.error(HELP.trimEnd())
  }
  const engine = new Engine({ ...processHost, frontEnd: 'command' })
  const warnings = engine.configure({
    fetch: { allowHosts, signedInHosts },
    search: { baseURL, engines, searxng: { baseURL: searxngURL } },
    research: flags.site && (await indexSettings()),
  })
  const given = command === 'research' ? { ...flags, urls } : flags
  for (const warning of warnings) console.error(warning)
  const { result, plain, notes } = await COMMANDS[command](engine, words.join(' '), given).finally(
    () => engine.close(),
  )
  if (json) return console.log(JSON.stringify(result, null, 2))
  console.log(printable(plain))
  for (const note of notes) console.error(printable(note))
}

await main().catch(({ code, message }) => {
  process.exitCode = String(code).startsWith('ERR_PARSE_ARGS') ? 2 : 1
  if (process.argv.includes('--json'))
    console.log(JSON.stringify({ error: { code, message } }, null, 2))
  else console.error(`dsh-uplink: ${printable(message)}`)
})
