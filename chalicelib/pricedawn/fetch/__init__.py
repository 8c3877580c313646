"""Every outgoing request. Shops are asked through `client.Client`, and the merchant's own services through `services`.

From the top down: `client` (may we ask?), `manners` (when, and as whom?), `transport` (one request, within limits),
`connection` and `guard` (to which address?).
"""
