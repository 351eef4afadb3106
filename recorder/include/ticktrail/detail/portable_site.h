/* Ids given on first use. The text stays in the program, and ticktrail_read sends it. */
#ifndef TICKTRAIL_DETAIL_PORTABLE_SITE_H
#define TICKTRAIL_DETAIL_PORTABLE_SITE_H

struct ticktrail_description {
  const char* parts[3]; /* the file, the text and the detail */
  uint32_t line;
  uint32_t signature;
};

struct ticktrail_site {
  const struct ticktrail_description* description;
  struct ticktrail_site* next;
  volatile uint32_t id;
};

/* Returns the site's id, or one without a name where the recorder cannot be entered. */
TICKTRAIL_API uint32_t ticktrail_register(struct ticktrail_site* site);

TICKTRAIL_HELPER uint32_t ticktrail_id_of(struct ticktrail_site* site) {
  const uint32_t id = ticktrail_lacks_access() ? TICKTRAIL_NAMELESS_SITE : site->id;
  return TICKTRAIL_LIKELY(id != 0) ? id : ticktrail_register(site);
}

#define TICKTRAIL_SITE(id, unique, text, detail, signature)              \
  static const struct ticktrail_description id##_description = {         \
      {__FILE__, "" text, detail}, __LINE__, signature};                 \
  static struct ticktrail_site id##_site = {&id##_description, NULL, 0}; \
  const uint32_t id = ticktrail_id_of(&id##_site)

struct ticktrail_zone {
  uint32_t end;
};
#define TICKTRAIL_ZONE_OF(id) \
  { (id) + 1 }

TICKTRAIL_HELPER uint32_t ticktrail_zone_end(const struct ticktrail_zone* zone) {
  return zone->end;
}

#endif
