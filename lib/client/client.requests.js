/** The card's requests to the host: a hook that runs a check, and the preview of a URL. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.requests.js',
  /** @returns {(services: Card.Services, controls: Card.Controls) => Card.Requests} */
  factory:
    () =>
    ({ React, post }, { Findings, fill }) => {
      const h = React.createElement

      /**
       * @type {(level: Card.Finding['level'], key: string, values?: Card.Values) => Card.Answer}
       */
      const singleFinding = (level, key, values = {}) => ({ findings: [{ level, key, values }] })

      /** @type {Card.Requests['useRequest']} */
      function useRequest(route) {
        const [answer, setAnswer] = React.useState(/** @type {Card.Answer} */ ({}))
        const running = React.useRef(new AbortController())
        React.useEffect(() => () => running.current.abort(), [])
        /** @param {Card.Answer} shown */
        function replace(shown) {
          running.current.abort()
          running.current = new AbortController()
          setAnswer(shown)
          return running.current.signal
        }
        return {
          ...answer,
          forget: () => void replace({}),
          askToSaveFirst: () => void replace(singleFinding('warning', 'saveFirst')),
          async ask(input, meanwhile) {
            const signal = replace({ ...meanwhile, ...singleFinding('note', 'waiting') })
            const reply = await post(route, input, signal).catch(({ message, isDisconnected }) =>
              singleFinding('error', isDisconnected ? 'disconnected' : 'verbatim', {
                text: message,
              }),
            )
            if (!signal.aborted) setAnswer(reply)
          },
        }
      }

      /** @type {Card.Requests['UrlPreview']} */
      function UrlPreview({ url, setUrl, form, isServing, words }) {
        const { card } = words
        const preview = useRequest('preview')
        const { markdown, offset, nextOffset, totalChars } = preview
        React.useLayoutEffect(preview.forget, [url, form.version])
        /** @param {number} [from] */
        function read(from) {
          if (form.isEdited('fetch')) preview.askToSaveFirst()
          // The last window stays while the next loads, or its button would go and take the focus along.
          else if (url.trim())
            void preview.ask(
              { url, offset: from },
              from ? { markdown, offset, nextOffset, totalChars } : {},
            )
        }
        /**
         * Makes Enter read the URL, where it would otherwise save the form.
         * @param {import('react').KeyboardEvent} event
         */
        function onKeyDown(event) {
          if (event.key !== 'Enter' || event.nativeEvent.isComposing) return
          event.preventDefault()
          read()
        }
        const range = { from: offset, to: nextOffset ?? totalChars, total: totalChars }
        return h(
          'section',
          { className: 'uplink-field', id: 'uplink-trial' },
          h('label', { htmlFor: 'uplink-url' }, card.tryUrl),
          h(
            'div',
            { className: 'uplink-line' },
            h('input', {
              id: 'uplink-url',
              type: 'text',
              inputMode: 'url',
              value: url,
              placeholder: 'example.com',
              spellCheck: false,
              onChange: ({ target }) => setUrl(target.value),
              onKeyDown,
              'aria-describedby': 'uplink-url-hint',
            }),
            h(
              'button',
              { type: 'button', disabled: !url.trim(), onClick: () => read() },
              card.read,
            ),
          ),
          h(
            'p',
            { id: 'uplink-url-hint', className: 'uplink-hint' },
            card[isServing ? 'tryHint' : 'tryHintOff'],
          ),
          h('div', { role: 'status' }, h(Findings, { findings: preview.findings, words })),
          markdown && h('pre', { key: offset, tabIndex: 0 }, markdown),
          markdown &&
            h(
              'div',
              { className: 'uplink-line' },
              h('p', { className: 'uplink-hint' }, fill(card.shown, range)),
              Boolean(nextOffset || offset) &&
                h(
                  'button',
                  {
                    type: 'button',
                    'aria-disabled': !nextOffset,
                    onClick: () => nextOffset && read(nextOffset),
                  },
                  card.readOn,
                ),
            ),
        )
      }

      return { useRequest, UrlPreview }
    },
})
