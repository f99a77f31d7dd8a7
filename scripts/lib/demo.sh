# shellcheck shell=bash
# The functions with which both demos print.

say() { printf '\n== %s\n' "$1"; }

# show ENTRY FIELDS prints fields of an entry's document in store 1, as a search finds it.
show() {
  printf '   '
  curl -fsS "$TIDELTA_SEARCH_URL/$TIDELTA_ENV.1.product/_search?q=_id:%221--1-10001-$1%22&_source=identifier.sku.raw,$2&filter_path=hits.hits._source" |
    sed -e 's/^{"hits":{"hits":\[{"_source"://' -e 's/}\]}}$//' -e 's/^{}$/not found/'
  echo
}
