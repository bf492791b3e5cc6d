# Topics that reviews of many trades share. Model-written. The first must be "overall".
#   names:    what a list of themes may call the topic, besides its key
#   within:   the topics that take it in if it is not listed, the closest first
#   things:   what a review may name when it speaks of the topic
#   verdicts: words that imply the topic
#   wholes:   what a review may call the very thing that it reviews
#   judges:   "whole" if its verdicts may be said of the whole ("these boots are tight"), and
#             "anything" if they outweigh whatever is named ("the pizza was overpriced")

overall:
  names: general, overall experience, experience, satisfaction, overall satisfaction, product, general impression, recommendation
  wholes: restaurant, cafe, hotel, resort, hostel, airline, shop, store, laptop, computer, notebook, phone, mobile, tablet, headphones, book, novel, series, film, movie, game, toy, course, class, clothing, clothes, shoes, boots, sneakers, shirt, dress, jacket, jeans, pants, bra, socks, bag, car, diner, bistro, pub, property, chromebook, macbook, tights, leggings, sandals
  things: product, item, stuff, purchase, buy, thing, one, experience, place, spot, visit, stay, choice, unit, model, device, machine, business, establishment, joint, gift, everything, evening, night, time, find, read
  verdicts: love it, love, loved, like, hate, recommend, highly recommend, would not recommend, will be back, come back, will return, never again, buy again, go back, avoid, stay away, don't bother, disappointed, disappointing, happy, pleased, satisfied, impressed, enjoyed, favorite, a gem, a must, five stars, waste of time, returned it, regret, she loves it, a big hit, thank you, exceeded expectations, try it, can't go wrong, great, good, excellent, amazing, awesome, perfect, nice, wonderful, fantastic, best, fine, okay, bad, terrible, awful, horrible, worst, poor, not good, better, worth a try, worth the trip, worth it, go elsewhere, won't be back, check it out, give it a try, thanks, let down, average, decent, mediocre, outstanding, superb, lovely, problem, mistake, had a great time, been coming here for years, overrated, useful

# Any trade
price:
  judges: anything
  names: cost, value, value for money, pricing, money, affordability, fees, price and value
  things: price, prices, cost, value, value for money, bill, fee, charges, rate, deal, discount, money, price tag, priced, sale, budget, dollars
  verdicts: expensive, overpriced, pricey, too expensive, cheap, inexpensive, affordable, reasonable, reasonably priced, well priced, costly, a bargain, a steal, rip off, worth the money, not worth the price, worth every penny, waste of money, overcharged, good value, great deal, cheaper, $20, for the price, free of charge, won't break the bank, charged extra
billing:
  names: payment, payments, subscription, invoices
  within: price, service
  things: billing, payment, invoice, subscription, credit card, renewal, checkout
  verdicts: charged twice, hidden fees, hard to cancel
service:
  names: customer service, customer care, customer support, support, hospitality
  within: staff
  things: service, customer service, customer support, support, tech support, help desk, response, communication, treatment, hospitality, call center, attention, assistance
  verdicts: unresponsive, never answered, no reply, no apology, took care of us, ignored, responsive, forgot our order, wrong order, well looked after, resolved my issue, refused to help, treated us well, made us feel welcome, had to ask twice, got the order wrong, never checked on us, apologized, went out of their way, quick to respond, gave us good advice, seated us, brought the check
staff:
  names: employees, people, personnel, team, friendliness, waiters
  within: service
  things: staff, employees, waiter, waitress, server, wait staff, host, hostess, bartender, manager, management, owner, receptionist, front desk, reception, concierge, cashier, salesperson, agent, representative, crew, team, driver, nurse, doctor, technician, lady, guy, people, attitude, John, Maria, David, Sarah, Mike, Jenny, Kevin, Laura, Ahmed, Priya, Carlos, Tina, he, she, maitre d', sommelier, barista, hosts
  verdicts: friendly, rude, helpful, unhelpful, attentive, inattentive, polite, courteous, professional, unprofessional, welcoming, knowledgeable, accommodating, kind, arrogant, unfriendly, caring, gracious, dismissive
waiting time:
  names: wait, waiting, wait time, speed of service, queues, punctuality, delays
  within: service, staff
  things: wait, waiting time, line, queue, delay
  verdicts: waited an hour, took forever, long wait, prompt, seated right away, rushed, kept waiting, served quickly, slow service, came out quickly, waited 30 minutes, no wait, speedy
booking:
  names: reservations, check-in, appointments
  within: service, staff
  things: booking, reservation, appointment, check in, check out, cancellation
  verdicts: overbooked, easy to book
delivery:
  names: shipping, shipment, dispatch, postage
  within: service
  things: delivery, shipping, shipment, courier, tracking, postage, delivery time, takeout
  verdicts: arrived late, arrived quickly, arrived on time, never arrived, shipped fast, delivered, lost in the mail, came early
packaging:
  within: delivery
  things: packaging, package, box, packing, wrapping, container, seal, carton
  verdicts: well packed, arrived damaged, crushed, dented, leaked in transit
returns:
  names: refunds, warranty, returns and refunds
  within: service
  things: refund, return policy, warranty, replacement, exchange, repair, guarantee
  verdicts: refunded, refused a refund
seller:
  judges: whole
  names: company, brand, manufacturer, vendor
  within: service, overall
  things: seller, company, brand, manufacturer, vendor, retailer, amazon
  verdicts: trustworthy, scam, dishonest
availability:
  names: stock
  things: availability, stock
  verdicts: out of stock, sold out, hard to find in stores, discontinued
location:
  names: area, neighbourhood, neighborhood, surroundings
  things: location, neighborhood, area, street, downtown, city center, distance, train station, subway, attractions, shops nearby, beach, located, airport, public transport, access
  verdicts: central, centrally located, conveniently located, close to everything, within walking distance, far from, remote, near, convenient, hard to find, well situated, a short walk, easy to get to, out of the way, tucked away, right around the corner, safe neighborhood
view:
  names: views, scenery
  within: location, ambience
  things: view, scenery, ocean view, skyline
  verdicts: scenic
parking:
  within: facilities, location
  things: parking, parking lot, garage, valet
  verdicts: nowhere to park
ambience:
  names: ambiance, atmosphere, decor, vibe, environment, setting, interior, mood
  things: ambience, ambiance, atmosphere, decor, vibe, interior, setting, music, lighting, seating, tables, space, dining room, patio, terrace, garden, crowd, scene, furniture, decoration, live band, environment, bar area, booths, chairs, outdoor seating, walls, layout, jazz, dj, candles
  verdicts: cozy, romantic, charming, relaxing, laid-back, casual, trendy, elegant, lively, intimate, inviting, crowded, cramped, packed, homey, hip, quaint, stuffy, beautifully decorated, airy, classy, fancy, upscale, relaxed, great for a date
noise:
  judges: whole
  names: quietness, noise level
  within: ambience, rooms, overall
  things: noise, noise level, soundproofing
  verdicts: noisy, loud, quiet, peaceful, silent
cleanliness:
  judges: anything
  names: hygiene, cleaning, housekeeping
  within: ambience, rooms, overall
  things: cleanliness, hygiene, housekeeping, stains, dust, mold, cockroach
  verdicts: clean, very clean, dirty, spotless, filthy, tidy, immaculate, grimy, unsanitary
safety:
  judges: whole
  names: security, privacy
  within: overall
  things: safety, security, privacy
  verdicts: safe, unsafe, dangerous, secure, hazard

# Things that are bought
quality:
  judges: whole
  names: build quality, build, construction, workmanship, product quality, craftsmanship
  within: durability, overall
  things: quality, build quality, construction, workmanship, craftsmanship, stitching, seams, finish
  verdicts: well made, poorly made, cheaply made, flimsy, sturdy, solid, high quality, low quality, defective, junk, feels cheap, shoddy
durability:
  judges: whole
  names: reliability, longevity
  within: quality, overall
  things: durability, reliability, lifespan, wear and tear
  verdicts: durable, broke, broke after a week, fell apart, stopped working, died, ripped, tore, holes, wore out, holds up, lasted for years, reliable, cracked, faded, shrank
material:
  judges: whole
  names: fabric, materials
  within: quality, overall
  things: material, fabric, leather, cotton, plastic, metal, wood, rubber, lining, wool, elastic
  verdicts: soft, thin, thick, see-through, stretchy, scratchy, itchy, breathable, silky
fit:
  judges: whole
  names: size, sizing, size and fit, dimensions
  within: design, overall
  things: fit, size, sizing, length, width, size chart, waist, inseam, dimensions, fits, measurements
  verdicts: too small, too big, too large, runs small, runs large, true to size, tight, too tight, loose, snug, baggy, narrow, too wide, too short, too long, fits perfectly, fits well, doesn't fit, size up, small, big
comfort:
  judges: whole
  within: quality, rooms, overall
  things: comfort, cushioning, padding, arch support
  verdicts: comfortable, uncomfortable, comfy, hurts, painful, blisters, supportive, keeps me warm, ergonomic
design:
  judges: whole
  names: looks, look, appearance, style, aesthetics
  within: overall
  things: design, look, looks, style, appearance, shape, pattern, print
  verdicts: cute, beautiful, pretty, stylish, ugly, sleek, gorgeous, attractive, flattering, looks great, looks cheap, compliments, modern, dated, shiny, looks nice, good looking
colour:
  judges: whole
  names: color
  within: design, overall
  things: color, colors, colour, shade, black, pink, blue
  verdicts: colorful, darker than pictured, vibrant
weight:
  judges: whole
  names: portability
  within: design, overall
  things: weight, portability
  verdicts: light, lightweight, heavy, bulky, portable, compact, slim
ease of use:
  judges: whole
  names: usability, user experience, convenience, ease, interface, user interface
  within: overall
  things: interface, usability, controls, navigation, learning curve
  verdicts: easy to use, easy, user friendly, intuitive, simple, confusing, complicated, hard to use, handy, awkward
setup:
  judges: whole
  names: installation, assembly, instructions, set-up
  within: ease of use, overall
  things: setup, installation, assembly, instructions, manual
  verdicts: easy to install, hard to assemble, easy to set up
performance:
  judges: whole
  names: speed, effectiveness, functionality
  within: overall
  things: performance, speed, power, boot time, results, gaming, multitasking, works, work, runs
  verdicts: fast, slow, quick, laggy, sluggish, snappy, powerful, smooth, works well, works great, doesn't work, effective, useless, does the job, freezes, overheats, performs well, runs smoothly, boots quickly, stopped responding
features:
  judges: whole
  within: design, overall
  things: features, functions, settings, modes, accessories
  verdicts: versatile, feature rich
smell:
  judges: whole
  names: scent, fragrance, odor, odour
  within: quality, food, overall
  things: smell, scent, fragrance, odor
  verdicts: smells good, stinks, smelly
description:
  judges: whole
  names: as described, listing, accuracy of description
  within: seller, overall
  things: description, listing, advertising
  verdicts: as described, not as advertised, just as pictured, misleading, nothing like the photo
fun:
  judges: whole
  names: entertainment, enjoyment, gameplay
  within: overall
  things: gameplay, entertainment
  verdicts: fun, fun to play, entertaining, hours of play, keeps the kids busy, lost interest
health:
  judges: whole
  names: nutrition, side effects
  within: food, overall
  things: nutrition, calories, side effects, preservatives
  verdicts: healthy, unhealthy, organic, all natural, gave me a rash, made me sick

# Devices and programs
battery:
  names: battery life
  things: battery, battery life, battery backup, charge
  verdicts: drains quickly, lasts all day, holds a charge
charging:
  names: charger, power supply
  within: battery
  things: charger, charging, power supply, power cord, adapter, fast charging
  verdicts: won't charge, charges quickly
screen:
  names: display, picture quality, monitor
  things: screen, display, resolution, touchscreen, brightness, monitor, viewing angles, picture
  verdicts: bright, dim, crisp, flickers, glare
sound:
  names: audio, speakers, sound quality, multimedia
  things: sound, audio, speakers, volume, bass, microphone, sound quality
  verdicts: tinny, muffled
camera:
  names: photos, webcam
  things: camera, photos, webcam, lens, video recording, selfie, zoom
  verdicts: blurry, grainy
keyboard:
  things: keyboard, keys, typing, backlit keyboard
  verdicts: nice to type on
connectivity:
  judges: whole
  names: connection, wifi, internet, network, signal
  within: facilities, overall
  things: wifi, internet, bluetooth, connection, signal, network
  verdicts: disconnects, won't connect
software:
  names: app, apps
  things: software, app, apps, programs, update, browser, bloatware, drivers, website
  verdicts: buggy, crashes, glitchy
operating system:
  names: os
  within: software
  things: operating system, os, windows, android, ios, linux, chrome os
storage:
  names: hard disk, disk, hard drive
  within: memory, hardware
  things: storage, hard drive, ssd, disk space
memory:
  within: storage, hardware
  things: memory, ram
processor:
  names: cpu
  within: hardware, performance
  things: processor, cpu, chip
mouse:
  names: trackpad, touchpad
  within: keyboard, hardware
  things: mouse, trackpad, touchpad
ports:
  within: connectivity, hardware
  things: ports, usb port, hdmi, headphone jack, card slot
hardware:
  things: hardware, buttons, fan, graphics card, sensor, motherboard, hinge

# Eating and drinking
food:
  names: meals, dishes, cuisine, food quality, cooking, dining, breakfast, restaurant
  within: taste
  things: food, meal, dish, dishes, cuisine, cooking, chef, breakfast, brunch, lunch, dinner, buffet, appetizer, starter, entree, main course, side, specials, dessert, cake, ice cream, chocolate, pastry, pie, pizza, pasta, burger, sandwich, fries, steak, beef, pork, lamb, chicken, wings, duck, ribs, meat, bacon, fish, seafood, salmon, tuna, shrimp, lobster, oysters, sushi, rolls, noodles, rice, dumplings, curry, tacos, burrito, soup, salad, vegetables, potatoes, mushrooms, bread, bagel, eggs, pancakes, cheese, sauce, fruit, snack, ingredients, toppings, crust, thai food, italian food, indian food, wraps, calzone, ravioli, gnocchi, risotto, lasagna, ramen, sashimi, pad thai, dim sum, tofu, naan, kebab, falafel, hummus, guacamole, salsa, chips, crab, scallops, calamari, sea bass, veal, foie gras, sausage, brisket, hot dog, waffles, donuts, cookies, cheesecake, tiramisu, beans, spinach, tomatoes, plate, platter, slice, leftovers
taste:
  judges: whole
  names: flavor, flavour, freshness
  within: food, quality, overall
  things: taste, flavor, texture, seasoning, spices, aftertaste
  verdicts: delicious, tasty, yummy, bland, tasteless, flavorful, fresh, stale, salty, too sweet, spicy, greasy, dry, soggy, crispy, tender, juicy, overcooked, undercooked, burnt, inedible, authentic, cooked to perfection, served cold, creamy, mouth watering, flaky, chewy, rubbery, oily, savory, well seasoned, well prepared, melts in your mouth, to die for, homemade, moist, rich, sour, bitter, disgusting, would order it again, best I've ever eaten
portions:
  names: portion size, quantity, servings
  within: food
  things: portions, portion size, serving, helping, quantity
  verdicts: filling, generous, skimpy, left hungry
menu:
  judges: whole
  names: variety, selection, choice, range
  within: food, overall
  things: menu, selection, variety, options, choices
  verdicts: varied, limited choice
drinks:
  names: beverages, bar, wine
  within: food
  things: drinks, beverages, wine, wine list, glass of wine, bottle, beer, beer selection, cocktails, martini, margarita, sake, champagne, whiskey, sangria, coffee, latte, tea, juice, soda, lemonade, smoothie, espresso, cappuccino, vodka, gin, mojito, liqueur, pinot noir, cabernet, chardonnay, red wine, lager, ale, drink menu, water
  verdicts: watered down

# Staying
rooms:
  names: accommodation, bedroom
  things: room, rooms, suite, bedroom, apartment, balcony, cabin
  verdicts: spacious, roomy
bed:
  names: sleep, sleep quality
  within: rooms, amenities
  things: bed, mattress, pillows, sheets, bedding
  verdicts: slept well
bathroom:
  within: rooms, facilities, ambience
  things: bathroom, shower, toilet, bathtub, hot water
amenities:
  names: room amenities
  within: facilities, rooms
  things: amenities, towels, toiletries, air conditioning, tv, fridge, minibar, kettle
facilities:
  within: amenities
  things: facilities, pool, gym, spa, lobby, elevator, lounge, shuttle

# Reading, watching and learning
plot:
  names: story, storyline
  things: plot, story, storyline, ending, twists, pacing, suspense, romance, mystery, chapters, tale
  verdicts: predictable, gripping, fast paced, page turner, suspenseful, far-fetched, boring, exciting, moving, drags
characters:
  names: acting, cast
  within: plot
  things: characters, main character, hero, heroine, villain, character development, protagonist, actors
  verdicts: likeable, relatable, one-dimensional
writing:
  judges: whole
  names: writing style, prose, editing
  within: author, overall
  things: writing, writing style, prose, dialogue, editing, grammar, descriptions
  verdicts: well written, poorly written, easy to read, wordy, typos
author:
  within: writing
  things: author, writer, novelist
  verdicts: talented
teaching:
  names: teacher, instructor, faculty, professor, tutor
  things: teacher, instructor, professor, lecturer, tutor, teaching, explanations
  verdicts: explains clearly, well taught
lessons:
  names: lectures, presentation, videos
  within: teaching, content
  things: lectures, lessons, videos, slides, presentation
content:
  judges: whole
  names: course content, course material, curriculum, information
  within: overall
  things: content, information, topics, examples, readings, course material
  verdicts: informative, educational, outdated, insightful, superficial
assignments:
  names: homework, exercises, exams
  things: assignments, homework, quizzes, exercises, exam, project, grading, peer review
