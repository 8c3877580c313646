<?xml version="1.0" encoding="UTF-8"?>
{% set root, record = ("sitemapindex", "sitemap") if is_index else ("urlset", "url") %}
<{{ root }} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for path in paths %}
  <{{ record }}><loc>{{ origin }}{{ path }}</loc></{{ record }}>
{% endfor %}
</{{ root }}>
