/** The card's layout: three groups, each with its state, a test and its settings. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.card.js',
  /**
   * @returns {(kit: Card.Kit, forms: Card.Forms, controls: Card.Controls) =>
   *   import('react').FC<Card.Described>}
   */
  factory:
    () =>
    ({ React, post }, { useForm, useProviders }, { Field, Switch, Findings, fill }) => {
      const h = React.createElement

      /**
       * The answer to the latest request. An earlier one is cancelled, as is one whose card has
       * closed.
       * @param {string} route
       */
      function useRequest(route) {
        const [answer, setAnswer] = React.useState(
          /** @type {{ findings?: Card.Finding[], markdown?: string }} */ ({}),
        )
        const running = React.useRef(new AbortController())
        React.useEffect(() => () => running.current.abort(), [])
        /** @param {object} [input] None only forgets the answer. */
        async function ask(input) {
          running.current.abort()
          const { signal } = (running.current = new AbortController())
          setAnswer(input ? { findings: [{ level: 'note', key: 'waiting', values: {} }] } : {})
          const reply =
            input &&
            (await post(route, input, signal).catch(({ message }) => ({
              findings: [{ level: 'error', key: 'verbatim', values: { text: message } }],
            })))
          if (reply && !signal.aborted) setAnswer(reply)
        }
        return { ...answer, ask }
      }

      /** @param {{ words: Card.Words }} props */
      function Providers({ words: { card } }) {
        const { snapshot, isOurs, failure, toggle } = useProviders()
        if (snapshot.status !== 'ready') return null
        const id = 'uplink-providers'
        const { searchProvider = '–', fetchProvider = '–' } = snapshot.value
        return h(
          'div',
          { className: 'uplink-field' },
          h(
            'div',
            { className: 'uplink-line' },
            h('label', { htmlFor: id }, card.providers),
            h(Switch, { id, isOn: isOurs, disabled: !snapshot.writable, onChange: toggle }),
          ),
          failure && h('p', { role: 'alert', className: 'uplink-error' }, failure),
          h(
            'p',
            { id: `${id}-hint`, className: 'uplink-hint' },
            fill(card[isOurs ? 'providersOurs' : 'providersOther'], {
              searchProvider,
              fetchProvider,
            }),
          ),
        )
      }

      /** @param {{ url: string, setUrl: (url: string) => void, words: Card.Words }} props */
      function Trial({ url, setUrl, words }) {
        const { findings, markdown, ask } = useRequest('preview')
        const read = () => void (url.trim() && ask({ url }))
        /** Enter would otherwise save the form. @param {import('react').KeyboardEvent} event */
        const onKeyDown = (event) =>
          event.key === 'Enter' &&
          !event.nativeEvent.isComposing &&
          (event.preventDefault(), read())
        const onChange = (/** @type {{ target: { value: string } }} */ { target }) =>
          setUrl(target.value)
        return h(
          'div',
          { className: 'uplink-field', id: 'uplink-trial' },
          h('label', { htmlFor: 'uplink-url' }, words.card.tryUrl),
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
              onChange,
              onKeyDown,
              'aria-describedby': 'uplink-url-hint',
            }),
            h('button', { type: 'button', disabled: !url.trim(), onClick: read }, words.card.read),
          ),
          h('p', { id: 'uplink-url-hint', className: 'uplink-hint' }, words.card.tryHint),
          h('div', { role: 'status' }, h(Findings, { findings, words })),
          markdown && h('pre', { tabIndex: 0 }, markdown),
        )
      }

      /**
       * @param {{ group: string, section: Card.Schema, form: Card.Form, words: Card.Words }} props
       */
      function Group({ group, section, form, words }) {
        const state = useRequest('check')
        const test = useRequest('check')
        const [url, setUrl] = React.useState('')
        // Before the page is painted, or it could cancel a test begun after "Saved".
        React.useLayoutEffect(() => void (state.ask({ group }), test.ask()), [form.version])
        const paths = Object.keys(section.properties).map((key) => `${group}.${key}`)
        const fields = (/** @type {string[]} */ some) =>
          some.map((path) =>
            h(Field, {
              key: path,
              path,
              field: section.properties[path.split('.')[1]],
              form,
              words,
            }),
          )
        const isUnsaved = test.findings && paths.some((path) => path in form.draft)
        const onClick = () => test.ask({ group, test: true, url }).then(() => state.ask({ group }))
        return h(
          'section',
          { 'aria-labelledby': `uplink-${group}` },
          h(
            'div',
            { className: 'uplink-line' },
            h('h3', { id: `uplink-${group}` }, words.card[group]),
            h(
              'button',
              {
                type: 'button',
                onClick,
                disabled: form.status?.key === 'saving',
                title: words.card[`${group}Test`],
                'aria-describedby': `uplink-${group}`,
              },
              words.card.test,
            ),
          ),
          h(Findings, { findings: state.findings, words }),
          h(
            'div',
            { role: 'status', className: 'uplink-test' },
            h(Findings, { findings: test.findings, words }),
            isUnsaved && h('p', { className: 'uplink-hint' }, words.card.testUnsaved),
          ),
          // The settings that have a label are the common ones.
          fields(Object.keys(words.labels).filter((path) => paths.includes(path))),
          group === 'fetch' && h(Trial, { url, setUrl, words }),
          h(
            'details',
            null,
            h('summary', null, words.card.advanced),
            fields(paths.filter((path) => !words.labels[path])),
          ),
        )
      }

      /** The first may be folded away under Advanced. */
      function showFirstError() {
        const invalid = /** @type {HTMLElement | null} */ (
          document.querySelector('.uplink [aria-invalid=true]')
        )
        invalid?.closest('details')?.setAttribute('open', '')
        invalid?.focus()
      }

      return function View({ schema, words, style }) {
        const form = useForm()
        const { status, snapshot } = form
        React.useEffect(() => void (status?.key === 'invalid' && showFirstError()), [status])
        if (snapshot.status === 'loading') return null
        const canSave = Object.keys(form.draft).length > 0 && status?.key !== 'saving'
        const onSubmit = (/** @type {import('react').FormEvent} */ event) => (
          event.preventDefault(),
          canSave && form.save()
        )
        const message = snapshot.writable
          ? status && fill(words.card[status.key], status)
          : words.card.readOnly
        return h(
          'form',
          { className: 'uplink', onSubmit },
          h('style', null, style),
          h(Findings, { findings: form.warnings, words }),
          h(Providers, { words }),
          Object.entries(schema.properties).map(([group, section]) =>
            h(Group, { key: group, group, section, form, words }),
          ),
          h(
            'footer',
            { 'data-pending': canSave || Boolean(status) },
            h('button', { type: 'submit', disabled: !canSave }, words.card.save),
            canSave && h('button', { type: 'button', onClick: form.discard }, words.card.discard),
            h(
              'p',
              {
                role: 'status',
                className: /invalid|conflict|saveFailed/.test(status?.key ?? '')
                  ? 'uplink-error'
                  : 'uplink-hint',
              },
              message,
            ),
          ),
        )
      }
    },
})
