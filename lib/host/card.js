/**
 * The routes that the card and the rows call. DSH's `connection` service requires a login for them.
 */
import { readFile } from 'node:fs/promises'
import { fill, languageOf, readCatalogue } from '../catalogue.js'
import { describeSite } from '../sites.js'
import { tryRegister } from './errors.js'
import { stockProviders } from './stock-providers.js'
import { schema } from './settings.js'

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine | Error} engine An error if the addon did not load. The
 *   card can then still switch back to DSH's providers.
 * @param {import('./summaries.js').SummaryStore} summaries
 * @param {import('./language.js').PersonLocale} locale
 */
export function mountCard(ctx, engine, summaries, locale) {
  locale.hasCard = true

  /**
   * @param {string} name
   * @param {(input: any, signal: AbortSignal, language: unknown) => Promise<unknown>} answer
   */
  function route(name, answer) {
    /** @param {Request} request */
    async function fetch(request) {
      const language = request.headers.get('accept-language')
      try {
        return Response.json(await answer(await request.json(), request.signal, language))
      } catch (error) {
        const { message, findings, code } = /** @type {any} */ (error)
        const words = readCatalogue(language).findings
        const own =
          code === 'UPLINK_ADDON_MISSING'
            ? words.addonMissing
            : findings && fill(words[findings[0].key], findings[0].values)
        return Response.json({ error: own ?? message }, { status: 400 })
      }
    }
    const path = `/api/uplink/${name}`
    tryRegister(`The route ${path}`, () =>
      ctx.connection.fetch.register({ path, methods: ['POST'], requestBody: 'buffered', fetch }),
    )
  }

  route('language', async ({ language }) => (locale.report(language), {}))
  route('describe', async ({ language }) => ({
    schema,
    words: readCatalogue(language),
    stock: await stockProviders(ctx),
    style: await readFile(new URL('../client/card.css', import.meta.url), 'utf8'),
  }))
  route('words', async ({ language }) => ({ words: readCatalogue(language) }))
  route('summaries', (call) => summaries.load(call))
  route('sites', async ({ language, forget }, signal) => {
    if (engine instanceof Error) throw engine
    if (forget) await engine.run((call) => call.forgetSites(forget.url), signal)
    const words = readCatalogue(language)
    const kept = await engine.run((call) => call.sites(), signal)
    return {
      sites: kept.map((site) => ({ url: site.url, description: describeSite(site, words) })),
    }
  })
  for (const name of /** @type {const} */ (['check', 'preview', 'validate'])) {
    route(name, async (input, signal, language) => {
      if (engine instanceof Error) throw engine
      return engine.run((call) => /** @type {Promise<object>} */ (call[name](input)), signal, {
        language: languageOf(language),
        hasCard: true,
      })
    })
  }
}
