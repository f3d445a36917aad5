/**
 * The plugin's part of the Web UI: the rows of our tools and of `/jiuwen`, and the card, whose files load when it is
 * opened.
 */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  factory(require) {
    const React = require('react')
    const h = React.createElement
    const TOOLS = ['web_read', 'web_fetch_cdp', 'web_fetch_tavily', 'web_search_tavily']
    const TEXTS = {
      en: {
        language: 'en',
        web_read: 'Read',
        web_fetch_cdp: 'Read in a browser',
        web_fetch_tavily: 'Read with Tavily',
        web_search_tavily: 'Search with Tavily',
        working: 'Working…',
        characters: 'characters',
        result: 'result',
        results: 'results',
        http: 'HTTP',
        cdp: 'Browser',
        tavily: 'Tavily',
        unavailable: 'The card could not be loaded.',
      },
      zh: {
        language: 'zh',
        web_read: '阅读',
        web_fetch_cdp: '用浏览器阅读',
        web_fetch_tavily: '用 Tavily 阅读',
        web_search_tavily: '用 Tavily 搜索',
        working: '进行中…',
        characters: '字符',
        result: '条结果',
        results: '条结果',
        http: 'HTTP',
        cdp: '浏览器',
        tavily: 'Tavily',
        unavailable: '设置卡片加载失败。',
      },
    }
    const colour = (/** @type {string} */ name) => ({ color: `var(--dsw-alias-${name})` })
    const CLIPPED = { overflow: 'hidden', textOverflow: 'ellipsis', whiteSpace: 'nowrap' }

    /** @param {{ url: string, title: string }} link */
    const Link = ({ url, title }) =>
      h(
        'a',
        {
          href: /^https?:/.test(url) ? url : undefined,
          title: url,
          target: '_blank',
          rel: 'noopener noreferrer',
          style: { ...colour('link'), textDecoration: 'none' },
        },
        title,
      )

    /**
     * @param {{ toolName: string, phase: string, block: any, t: (key: string) => string }} props
     */
    function Row({ toolName, phase, block, t }) {
      const { links = [], source, status, totalChars } = block.meta ?? {}
      const output = (block.content ?? [])
        .map((/** @type {{ text?: string }} */ part) => part.text ?? '')
        .join('')
      const isPage = totalChars !== undefined
      const size = isPage
        ? `${totalChars.toLocaleString('en')} ${t('characters')}`
        : `${links.length} ${t(links.length === 1 ? 'result' : 'results')}`
      const facts =
        phase === 'result'
          ? source &&
            [t(source), status >= 400 && `HTTP ${status}`, size].filter(Boolean).join(' · ')
          : t('working')
      const subject = block.isError
        ? output.split('\n')[0]
        : isPage
          ? h(Link, links[0])
          : askedFor(block)
      return h(
        'details',
        {
          'data-uplink-row': toolName,
          'aria-busy': phase !== 'result',
          style: { fontSize: 13, lineHeight: '24px', ...colour('label-tertiary') },
        },
        h(
          'summary',
          { style: { display: 'flex', gap: 8, cursor: 'pointer' } },
          h('span', { style: { flex: 'none', ...colour('label-secondary') } }, t(toolName)),
          h(
            'span',
            { style: { ...CLIPPED, ...(block.isError && colour('state-error-primary')) } },
            subject,
          ),
          h('span', { style: { flex: 'none' } }, facts),
        ),
        isPage || links.length === 0
          ? h(
              'pre',
              {
                style: {
                  margin: '4px 0',
                  maxHeight: 260,
                  overflow: 'auto',
                  whiteSpace: 'pre-wrap',
                  overflowWrap: 'anywhere',
                  fontSize: 12,
                  lineHeight: 1.5,
                },
              },
              output,
            )
          : links.map(
              (/** @type {{ url: string, title: string }} */ link, /** @type {number} */ key) =>
                h('div', { key, style: CLIPPED }, h(Link, link)),
            ),
      )
    }

    /** @param {{ argsRaw?: string, call?: { argsRaw?: string } }} block */
    function askedFor(block) {
      try {
        const { url, query } = JSON.parse(block.call?.argsRaw ?? block.argsRaw ?? '')
        return String(url ?? query ?? '')
      } catch {
        // The model is still writing them.
        return ''
      }
    }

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
      })
      if (response.ok) return response.json()
      throw new Error((await response.json().catch(() => ({}))).error ?? `HTTP ${response.status}`)
    }

    /** @param {Card.Context} ctx */
    function apply(ctx) {
      /** @type {Card.Kit} */
      const kit = { React, ctx, post }
      const loadView = async () => {
        const [view, forms, controls] = await Promise.all(
          ['card', 'forms', 'controls'].map((name) => require.async(`./client.${name}.js`)),
        )
        return view(kit, forms(kit), controls(kit))
      }

      /** @param {{ t: (key: string) => string }} props */
      function LazyCard({ t }) {
        const [shown, show] = React.useState(/** @type {import('react').ReactNode} */ (null))
        const view = React.useMemo(loadView, [])
        const language = t('language')
        React.useEffect(() => {
          Promise.all([view, post('describe', { language })]).then(
            ([View, described]) => show(h(View, described)),
            (error) => show(h('p', { role: 'alert' }, `${t('unavailable')} ${error.message}`)),
          )
        }, [language])
        return shown
      }

      const fill = (
        /** @type {string} */ name,
        /** @type {string} */ key,
        /** @type {unknown} */ component,
      ) =>
        ctx.slots.inject(name, () => ctx.slots.register({ name, key, locale: 'uplink' }, component))
      ctx.effect(() => ctx.locale.register('uplink', TEXTS))
      fill('plugins.bundle.config', 'dsh-uplink', LazyCard)
      for (const tool of TOOLS) fill('tool.call.toolview', tool, Row)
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
