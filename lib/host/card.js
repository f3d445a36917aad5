/**
 * The routes that the card and the rows call. DSH's `connection` service requires a login for them.
 */
import { readFile } from 'node:fs/promises'
import { readCatalogue } from '../catalogue.js'
import { describeSite } from '../sites.js'
import { tryRegister } from './errors.js'
import { stockProviders } from './stock-providers.js'
import { schema } from './settings.js'

/**
 * @param {Dsh.Context} ctx
 * @param {import('../engine.js').Engine | Error} engine An error if the addon did not load. The
 *   card can then still switch back to DSH's providers.
 * @param {import('./summaries.js').SummaryStore} summaries
 */
export function mountCard(ctx, engine, summaries) {
  /**
   * @param {string} name
   * @param {(input: any, signal: AbortSignal) => Promise<unknown>} answer
   */
  function route(name, answer) {
    const fetch = (/** @type {Request} */ request) =>
      request
        .json()
        .then(async (input) => Response.json(await answer(input, request.signal)))
        .catch(({ message }) => Response.json({ error: message }, { status: 400 }))
    const path = `/api/uplink/${name}`
    tryRegister(`The route ${path}`, () =>
      ctx.connection.fetch.register({ path, methods: ['POST'], requestBody: 'buffered', fetch }),
    )
  }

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
    route(name, async (input, signal) => {
      if (engine instanceof Error) throw engine
      return engine.run((call) => /** @type {Promise<object>} */ (call[name](input)), signal)
    })
  }
}
