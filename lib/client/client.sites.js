/** The card's list of the sites whose index is kept, with the buttons that forget them. */
window.__ModuleLoader__.load({
  id: 'dsh-uplink',
  chunk: 'client.sites.js',
  /**
   * @returns {(services: Card.Services, controls: Card.Controls, requests: Card.Requests) =>
   *   Card.SiteList}
   */
  factory:
    () =>
    ({ React }, { Findings, fill }, { useRequest }) => {
      const h = React.createElement

      return function SiteList({ words, version }) {
        const { sites, findings, ask } = useRequest('sites')
        const { language } = words
        React.useEffect(() => void ask({ language }), [language, version])
        /** @param {{ url?: string }} forget With no URL, all sites are forgotten. */
        const forgetButton = (forget) =>
          h(
            'button',
            {
              type: 'button',
              className: 'uplink-reset',
              'aria-label': forget.url && fill(words.sites.forgetOne, forget),
              onClick: () => ask({ language, forget }),
            },
            words.sites[forget.url ? 'forget' : 'forgetAll'],
          )
        /** @type {(site: Card.KeptSite, place: number) => import('react').ReactNode} */
        const row = ({ url, description }, place) =>
          h(
            'li',
            { key: url ?? place, className: 'uplink-line' },
            h('div', null, url, h('p', { className: 'uplink-hint' }, description)),
            url && forgetButton({ url }),
          )
        const needsForgetAll = sites && (sites.length > 1 || sites.some(({ url }) => !url))
        return h(
          'div',
          { className: 'uplink-sites', role: 'status' },
          h(Findings, { findings, words }),
          sites?.length === 0 && h('p', { className: 'uplink-hint' }, words.sites.none),
          h('ul', null, sites?.map(row)),
          needsForgetAll && forgetButton({}),
        )
      }
    },
})
