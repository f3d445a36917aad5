/**
 * The plugin's part of DSH's Web UI: the settings card, and the chat's rows for the web tools and
 * for `/jiuwen`. These files are plain scripts that run in the browser, with no build step.
 *
 * This file registers the components in DSH's slots. The other scripts are chunks, which load when
 * they are first shown. `client.rows.js` is a tool's row, which `client.facts.js` words, and
 * `client.card.js` is the card's layout. The card keeps its state in `client.forms.js` and its
 * unsaved edits in `client.drafts.js`, draws its fields with `client.controls.js`, runs checks
 * through `client.requests.js`, and lists the kept sites with `client.sites.js`. The schema, the
 * catalogue of texts and the findings come from the routes in `lib/host/card.js`.
 *
 * DSH serves a chunk only from this folder, and only if its name has the form `client.NAME.js`.
 */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  factory(require) {
    const React = require('react')
    const h = React.createElement
    const TOOLS = [
      'web_read',
      'read_document',
      'web_research',
      'web_fetch_cdp',
      'web_fetch_tavily',
      'web_search_tavily',
    ]
    /** DSH's own tools, each with the setting that selects its provider and our provider's id. */
    const STOCK_TOOLS = [
      ['web_fetch', 'fetchProvider', 'uplink'],
      ['web_search', 'searchProvider', 'tavily'],
    ]
    /** DSH's `t` serves these few texts at once, before the catalogue has been loaded. */
    const TEXTS = {
      en: {
        language: 'en',
        web_fetch: 'Fetch',
        web_search: 'Search',
        web_read: 'Read',
        read_document: 'Read a file',
        web_research: 'Research',
        web_fetch_cdp: 'Read in a browser',
        web_fetch_tavily: 'Read with Tavily',
        web_search_tavily: 'Search with Tavily',
        working: 'Working…',
        disconnected: 'The connection to DSH is lost.',
        unavailable: 'The card could not be loaded.',
      },
      zh: {
        language: 'zh',
        web_fetch: '抓取',
        web_search: '搜索',
        web_read: '阅读',
        read_document: '阅读文件',
        web_research: '查找资料',
        web_fetch_cdp: '用浏览器阅读',
        web_fetch_tavily: '用 Tavily 阅读',
        web_search_tavily: '用 Tavily 搜索',
        working: '进行中…',
        disconnected: '与 DSH 的连接已断开。',
        unavailable: '设置卡片加载失败。',
      },
    }
    const colour = (/** @type {string} */ name) => ({ color: `var(--dsw-alias-${name})` })

    /**
     * Adds a row for the `/jiuwen` line that the user typed. DSH keeps showing its welcome page
     * while a chat has only command rows, and this row is of another kind.
     */
    const TYPED_COMMAND = {
      kind: 'jiuwen-command-input',
      target: 'chat',
      match: (/** @type {Card.SessionEvent} */ { type, data }) =>
        type === 'command/run' && data.name === 'jiuwen'
          ? { id: String(data.commandId), role: 'start' }
          : null,
      start: (/** @type {unknown} */ _, /** @type {{ event: Card.SessionEvent }} */ { event }) => ({
        seq: event.seq,
        text: `/jiuwen ${event.data.args?.trim() ?? ''}`,
      }),
      update: (/** @type {Card.NodeContext} */ { state }) => state,
      buildViewNode: (/** @type {Card.NodeContext} */ { key, id, state, start }) =>
        state
          ? {
              key,
              id,
              kind: TYPED_COMMAND.kind,
              target: 'chat',
              // This places the row just before the row of the answer.
              anchorSeq: state.seq - 0.1,
              location: start?.location ?? { kind: 'unresolved' },
              visibility: 'visible',
              data: { text: state.text },
            }
          : null,
    }
    const PLAIN = {
      whiteSpace: 'pre-wrap',
      overflowWrap: 'anywhere',
      fontSize: 13,
      lineHeight: 1.7,
    }

    /** @param {{ node: { data: { text: string } } }} props */
    const TypedCommand = ({ node }) =>
      h(
        'div',
        { style: { ...PLAIN, textAlign: 'end', ...colour('label-secondary') } },
        node.data.text,
      )

    /**
     * Shows the whole answer to `/jiuwen`, of which DSH's own row would show one clipped line.
     * @param {{ node: { outcome?: { kind: string, text?: string } }, t: (key: string) => string }}
     *   props
     */
    function CommandAnswer({ node: { outcome }, t }) {
      const tone = outcome?.kind === 'error' ? 'state-error-primary' : 'label-primary'
      const style = { ...PLAIN, ...colour(tone), maxHeight: 420, overflow: 'auto' }
      return h('div', { 'data-uplink-command': '', style }, outcome ? outcome.text : t('working'))
    }

    /** @type {(language: string, ...request: Parameters<Card.Services['post']>) => Promise<any>} */
    async function postIn(language, route, input, signal) {
      const response = await fetch(`api/uplink/${route}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', 'accept-language': language },
        body: JSON.stringify(input),
        signal,
      }).catch((error) => Promise.reject(Object.assign(error, { isDisconnected: true })))
      if (response.status === 401)
        throw Object.assign(new Error('HTTP 401'), { isDisconnected: true })
      if (response.ok) return response.json()
      throw new Error((await response.json().catch(() => ({}))).error ?? `HTTP ${response.status}`)
    }

    /**
     * Caches the result for each argument. A failure is not cached, so the next call tries again.
     * @template T
     * @param {(key?: string) => Promise<T>} make
     */
    function memoize(make) {
      /** @type {Map<string | undefined, Promise<T>>} */
      const made = new Map()
      return (/** @type {string | undefined} */ key = undefined) => {
        const result = made.get(key) ?? make(key)
        made.set(key, result)
        result.catch(() => made.delete(key))
        return result
      }
    }

    /**
     * Replaces the row of each of DSH's own web tools with ours, while our provider serves the
     * tool.
     * @param {Card.Context} ctx
     * @param {unknown} Row
     */
    function replaceStockRows(ctx, Row) {
      const store = ctx.configForms.get('web')
      /** @type {Map<string, () => void>} */
      const disposers = new Map()
      function update() {
        for (const [key, setting, id] of STOCK_TOOLS) {
          const isOurs = store.getSnapshot().value?.[setting] === id
          // DSH shows the component that has the lowest priority.
          const place = { name: 'tool.call.toolview', key, locale: 'uplink', priority: -17 }
          if (isOurs && !disposers.has(key)) disposers.set(key, ctx.slots.register(place, Row))
          if (isOurs) continue
          disposers.get(key)?.()
          disposers.delete(key)
        }
      }
      const unsubscribe = store.subscribe(update)
      update()
      return () => [unsubscribe, ...disposers.values()].forEach((dispose) => dispose())
    }

    /**
     * Tells the host this page's language, in which it words Jiuwen's notices, its dialogs and the
     * answers of `/jiuwen`. A host that has restarted is told again.
     * @param {Card.Context} ctx
     * @param {Card.Services['post']} post
     */
    function reportLanguage(ctx, post) {
      const active = () => ctx.locale.getLocale().active
      // If this fails the connection is lost, and its return is a reason to report again.
      const report = () => void post('language', { language: active() }).catch(() => {})
      const stops = ['locale/change', 'connection/reset'].map((event) => ctx.on(event, report))
      window.addEventListener('focus', report)
      report()
      return () => {
        window.removeEventListener('focus', report)
        for (const stop of stops) stop()
      }
    }

    /** @param {Card.Context} ctx */
    function apply(ctx) {
      /** @type {Card.Services['post']} */
      const post = (...request) => postIn(ctx.locale.getLocale().active, ...request)
      ctx.effect(() => reportLanguage(ctx, post))

      /** @type {Card.Services} */
      const services = { React, ctx, post }
      const load = (/** @type {string[]} */ ...names) =>
        Promise.all(names.map((name) => require.async(`./client.${name}.js`)))

      const loadCard = memoize(async () => {
        const [card, forms, drafts, makeControls, makeRequests, sites] = await load(
          'card',
          'forms',
          'drafts',
          'controls',
          'requests',
          'sites',
        )
        const controls = makeControls(services)
        const requests = makeRequests(services, controls)
        return card(
          services,
          forms(services, drafts),
          controls,
          requests,
          sites(services, controls, requests),
        )
      })
      const loadRow = memoize(async () => {
        const [rows, facts, makeControls] = await load('rows', 'facts', 'controls')
        const controls = makeControls(services)
        return rows(services, controls, facts(controls))
      })
      const describe = (/** @type {string} */ language) => post('describe', { language })
      const loadCatalogue = memoize((language) => post('words', { language }))

      /**
       * Makes a component that loads its chunks and its props when it is first shown.
       * @param {() => Promise<any>} loadView
       * @param {(language: string) => Promise<object>} loadProps
       * @param {(error: any, props: any) => import('react').ReactNode} renderError
       * @returns {import('react').FC<{ t: (key: string) => string }>}
       */
      const lazy = (loadView, loadProps, renderError) => (props) => {
        const [loaded, setLoaded] = React.useState(/** @type {any} */ ({}))
        const language = props.t('language')
        React.useEffect(() => {
          Promise.all([loadView(), loadProps(language)]).then(
            ([View, more]) => setLoaded({ View, more }),
            (error) => setLoaded({ error }),
          )
        }, [language])
        if (loaded.View) return h(loaded.View, { ...props, ...loaded.more })
        return loaded.error ? renderError(loaded.error, props) : null
      }
      const Card = lazy(loadCard, describe, ({ isDisconnected, message }, { t }) =>
        h(
          'p',
          { role: 'alert' },
          `${t('unavailable')} ${isDisconnected ? t('disconnected') : message}`,
        ),
      )
      const Row = lazy(loadRow, loadCatalogue, (_, { t, toolName }) => h('div', null, t(toolName)))

      /** @type {(name: string, key: string, component: unknown) => void} */
      const fill = (name, key, component) =>
        ctx.slots.inject(name, () => ctx.slots.register({ name, key, locale: 'uplink' }, component))
      ctx.effect(() => ctx.locale.register('uplink', TEXTS))
      fill('plugins.bundle.config', 'dsh-uplink', Card)
      for (const tool of TOOLS) fill('tool.call.toolview', tool, Row)
      ctx.slots.inject('tool.call.toolview', () => replaceStockRows(ctx, Row))
      fill('conversation.chat.commandview', 'jiuwen', CommandAnswer)
      fill('conversation.chat.node', TYPED_COMMAND.kind, TypedCommand)
      ctx.inject?.(
        ['uiConversation'],
        (scope) => void scope.uiConversation.events.register(TYPED_COMMAND),
      )
    }

    return {
      inject: ['slots', 'locale', 'configForms', 'remote', 'remote.credentials', 'remote.settings'],
      apply,
    }
  },
})
