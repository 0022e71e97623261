from tests.result_tables import PAGES, filled

for page in PAGES:
    page.write_text(filled(page), "utf-8")
