/**
 * The plugin's part of the Web UI: the rows of the web tools and of `/jiuwen`, and the card. Their
 * files load when they are first shown.
 */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  factory(require) {
    const React = require('react')
    const h = React.createElement
    const TOOLS = [
      'web_read',
      'web_research',
      'web_fetch_cdp',
      'web_fetch_tavily',
      'web_search_tavily',
    ]
    /** DSH's own tools, with the setting and the id that make them ours. */
    const STOCK_TOOLS = [
      ['web_fetch', 'fetchProvider', 'uplink'],
      ['web_search', 'searchProvider', 'tavily'],
    ]
    const TEXTS = {
      en: {
        language: 'en',
        web_fetch: 'Fetch',
        web_search: 'Search',
        web_read: 'Read',
        web_research: 'Research',
        web_fetch_cdp: 'Read in a browser',
        web_fetch_tavily: 'Read with Tavily',
        web_search_tavily: 'Search with Tavily',
        working: 'Working…',
        characters: 'characters',
        result: 'result',
        results: 'results',
        disconnected: 'The connection to DSH is lost.',
        unavailable: 'The card could not be loaded.',
      },
      zh: {
        language: 'zh',
        web_fetch: '抓取',
        web_search: '搜索',
        web_read: '阅读',
        web_research: '查找资料',
        web_fetch_cdp: '用浏览器阅读',
        web_fetch_tavily: '用 Tavily 阅读',
        web_search_tavily: '用 Tavily 搜索',
        working: '进行中…',
        characters: '字符',
        result: '条结果',
        results: '条结果',
        disconnected: '与 DSH 的连接已断开。',
        unavailable: '设置卡片加载失败。',
      },
    }
    const colour = (/** @type {string} */ name) => ({ color: `var(--dsw-alias-${name})` })

    /**
     * DSH goes on showing its welcome page while a chat has only command rows. The typed line is a
     * row of another kind.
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
              // Just before the answer's row.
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
     * DSH's own row shows one clipped line.
     * @param {{ node: { outcome?: { kind: string, text?: string } }, t: (key: string) => string }}
     *   props
     */
    function CommandAnswer({ node: { outcome }, t }) {
      const tone = outcome?.kind === 'error' ? 'state-error-primary' : 'label-primary'
      const style = { ...PLAIN, ...colour(tone), maxHeight: 420, overflow: 'auto' }
      return h('div', { 'data-uplink-command': '', style }, outcome ? outcome.text : t('working'))
    }

    /** @type {Card.Kit['post']} */
    async function post(route, input, signal) {
      const response = await fetch(`api/uplink/${route}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(input),
        signal,
      }).catch((error) => Promise.reject(Object.assign(error, { isDisconnected: true })))
      if (response.status === 401)
        throw Object.assign(new Error('HTTP 401'), { isDisconnected: true })
      if (response.ok) return response.json()
      throw new Error((await response.json().catch(() => ({}))).error ?? `HTTP ${response.status}`)
    }

    /**
     * Keeps each argument's result, unless it is a failure.
     * @template T
     * @param {(key?: string) => Promise<T>} make
     */
    function once(make) {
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
     * Our row stands in for DSH's own while we serve its tool.
     * @param {Card.Context} ctx
     * @param {unknown} Row
     */
    function coverStockRows(ctx, Row) {
      const store = ctx.configForms.get('web')
      /** @type {Map<string, () => void>} */
      const covered = new Map()
      function follow() {
        for (const [key, setting, id] of STOCK_TOOLS) {
          const isOurs = store.getSnapshot().value?.[setting] === id
          // The lowest priority is shown.
          const place = { name: 'tool.call.toolview', key, locale: 'uplink', priority: -17 }
          if (isOurs && !covered.has(key)) covered.set(key, ctx.slots.register(place, Row))
          if (isOurs) continue
          covered.get(key)?.()
          covered.delete(key)
        }
      }
      const unsubscribe = store.subscribe(follow)
      follow()
      return () => [unsubscribe, ...covered.values()].forEach((dispose) => dispose())
    }

    /** @param {Card.Context} ctx */
    function apply(ctx) {
      /** @type {Card.Kit} */
      const kit = { React, ctx, post }
      const load = (/** @type {string[]} */ ...names) =>
        Promise.all(names.map((name) => require.async(`./client.${name}.js`)))
      // Once, so that a draft outlasts a visit to another page.
      const loadCard = once(async () => {
        const [card, forms, makeControls, trials] = await load('card', 'forms', 'controls', 'trial')
        const controls = makeControls(kit)
        return card(kit, forms(kit), controls, trials(kit, controls))
      })
      const loadRow = once(async () => {
        const [rows, controls] = await load('rows', 'controls')
        return rows(kit, controls(kit))
      })
      const describe = (/** @type {string} */ language) => post('describe', { language })
      const wordsIn = once((language) => post('words', { language }))

      /**
       * @param {() => Promise<any>} loadView
       * @param {(language: string) => Promise<object>} loadProps
       * @param {(error: any, props: any) => import('react').ReactNode} instead
       * @returns {import('react').FC<{ t: (key: string) => string }>}
       */
      const lazy = (loadView, loadProps, instead) => (props) => {
        const [loaded, setLoaded] = React.useState(/** @type {any} */ ({}))
        const language = props.t('language')
        React.useEffect(() => {
          Promise.all([loadView(), loadProps(language)]).then(
            ([View, more]) => setLoaded({ View, more }),
            (error) => setLoaded({ error }),
          )
        }, [language])
        if (loaded.View) return h(loaded.View, { ...props, ...loaded.more })
        return loaded.error ? instead(loaded.error, props) : null
      }
      const Card = lazy(loadCard, describe, ({ isDisconnected, message }, { t }) =>
        h(
          'p',
          { role: 'alert' },
          `${t('unavailable')} ${isDisconnected ? t('disconnected') : message}`,
        ),
      )
      const Row = lazy(loadRow, wordsIn, (_, { t, toolName }) => h('div', null, t(toolName)))

      /** @type {(name: string, key: string, component: unknown) => void} */
      const fill = (name, key, component) =>
        ctx.slots.inject(name, () => ctx.slots.register({ name, key, locale: 'uplink' }, component))
      ctx.effect(() => ctx.locale.register('uplink', TEXTS))
      fill('plugins.bundle.config', 'dsh-uplink', Card)
      for (const tool of TOOLS) fill('tool.call.toolview', tool, Row)
      ctx.slots.inject('tool.call.toolview', () => coverStockRows(ctx, Row))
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
