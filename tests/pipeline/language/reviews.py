"""Model-written reviews that try the language check from both sides."""

# For each language: a few words, a sentence, and a longer review.
FOREIGN = {
    "es": [
        "Muy mal servicio",
        "La comida estaba fría y el camarero fue muy grosero.",
        "compre el telefono hace un mes y la bateria ya no dura nada, no lo recomiendo a nadie",
    ],
    "pt": [
        "Não gostei, péssimo",
        "O quarto estava sujo e o chuveiro não funcionava.",
        "O notebook chegou com a tela riscada e até hoje a loja não respondeu aos meus e-mails.",
    ],
    "fr": [
        "Très déçue",
        "Le service était lent et les frites étaient froides.",
        "Hôtel bien situé, mais le wifi ne marche jamais et le petit déjeuner est hors de prix.",
    ],
    "de": [
        "Nie wieder!",
        "Der Akku ist nach zwei Stunden leer.",
        "Das Display ist super, aber die Tastatur klappert und der Support meldet sich nicht.",
    ],
    "it": [
        "Pessima esperienza",
        "La pizza era bruciata e il conto troppo alto.",
        "Abbiamo aspettato un'ora per due piatti di pasta scotta, e nessuno si è scusato.",
    ],
    "nl": [
        "Slechte kwaliteit",
        "De bezorging was te laat en de doos was kapot.",
        "Het personeel was vriendelijk, maar de kamer rook naar sigaretten en het bed was hard.",
    ],
    "sv": [
        "Riktigt dålig mat",
        "Dragkedjan gick sönder efter en vecka.",
        "Vi fick vänta länge på maten och när den kom var den både kall och smaklös.",
    ],
    "pl": [
        "Nie polecam",
        "Obsługa była niemiła, a zupa zimna.",
        "Telefon przestał się ładować po miesiącu, a sklep nie chce uznać reklamacji.",
    ],
    "cs": [
        "Hrozná obsluha",
        "Pokoj byl špinavý a snídaně nestála za nic.",
        "Sluchátka hrají dobře, ale po týdnu přestalo fungovat nabíjení a servis neodpovídá.",
    ],
    "ro": [
        "Foarte dezamăgit",
        "Mâncarea a fost rece și chelnerul nepoliticos.",
        "Am comandat o pereche de pantofi si dupa doua zile s-a dezlipit talpa, nu recomand.",
    ],
    "fi": [
        "Tosi huono palvelu",
        "Ruoka oli kylmää ja tarjoilija töykeä.",
        "Huone oli siisti, mutta yöllä ei saanut nukuttua, koska kadulta kuului kova meteli.",
    ],
    "tr": [
        "Berbat bir ürün",
        "Kargo çok geç geldi ve kutu ezilmişti.",
        "Otelin konumu güzel ama odalar çok pisti ve personel hiç yardımcı olmadı.",
    ],
    "id": [
        "Barang rusak",
        "Makanannya tidak enak dan pelayanannya lambat.",
        "Pengiriman lama sekali, barang yang datang tidak sesuai dengan gambar, saya kecewa.",
    ],
    "vi": [
        "Quá tệ",
        "Đồ ăn nguội và nhân viên rất thô lỗ.",
        "Pin tụt rất nhanh, máy nóng khi sạc, tôi sẽ không mua ở cửa hàng này nữa.",
    ],
    "tl": [
        "Pangit ang tela",
        "Ang tagal dumating ng order at sira pa.",
        "Hindi masarap ang pagkain at napakabagal ng serbisyo, hindi na kami babalik dito.",
    ],
    "sw": [
        "Huduma mbaya sana",
        "Chakula kilikuwa baridi na wahudumu hawakujali.",
        "Nilinunua simu hii mwezi uliopita lakini betri yake haikai hata saa mbili.",
    ],
    "ru": [
        "Ужасно",
        "Еда была холодной, а официант нагрубил.",
        "Купил Samsung Galaxy месяц назад, батарея уже не держит, а в сервисе разводят руками.",
    ],
    "uk": [
        "Не раджу",
        "Доставка запізнилася, і піца була холодна.",
        "Номер був брудний, гарячої води не було, а адміністратор відмовився повернути гроші.",
    ],
    "el": [
        "Χάλια",
        "Το φαγητό ήταν κρύο και ακριβό.",
        "Το δωμάτιο ήταν βρώμικο και το κλιματιστικό δεν δούλευε όλη τη νύχτα.",
    ],
    "ar": [
        "خدمة سيئة",
        "الطعام كان باردا والخدمة بطيئة جدا",
        "اشتريت هذا الهاتف قبل شهر والبطارية لا تدوم أكثر من ساعتين، لا أنصح به",
    ],
    "he": [
        "גרוע מאוד",
        "האוכל היה קר והשירות איטי.",
        "החדר היה מלוכלך, המזגן לא עבד ואף אחד בקבלה לא רצה לעזור לנו.",
    ],
    "hi": [
        "बहुत खराब",
        "खाना ठंडा था और सेवा बहुत धीमी थी।",
        "यह phone एक महीने में ही खराब हो गया और company ने पैसे वापस नहीं किए।",
    ],
    "th": [
        "แย่มาก",
        "อาหารไม่อร่อยและพนักงานบริการช้ามาก",
        "ห้องพักสกปรก แอร์ไม่เย็น และ wifi ใช้ไม่ได้เลย จะไม่กลับมาพักอีก",
    ],
    "zh": [
        "差评",
        "菜很难吃，服务员态度也很差。",
        "这台 MacBook Pro 用了一个月屏幕就坏了，客服一直不回复，非常失望。",
    ],
    "ja": [
        "最悪でした",
        "料理が冷めていて、店員の態度も悪かった。",
        "iPhone のケースを買いましたが、三日で割れてしまい、返品もできませんでした。",
    ],
    "ko": [
        "별로예요",
        "음식이 차갑고 직원이 불친절했어요.",
        "배송이 너무 늦었고 받아 보니 화면에 흠집이 있어서 정말 실망했습니다.",
    ],
}

ENGLISH = [
    *["", " ", "ok", "Meh.", "Bad", "Superb!", "No bueno", "A+++", "10/10", "5 stars", "$12.99"],
    *["😍😍😍", "👍", ":)", "¯\\_(ツ)_/¯", "( ͡° ͜ʖ ͡°)", "★★★☆☆", "Love it ❤️❤️❤️❤️", "ಠ_ಠ"],
    *["Terrible service", "Excellent restaurant", "Horrible hotel", "Delicious pasta"],
    *["Nice decor", "Bad menu", "Die hard fan", "GREAT PRODUCT, FAST DELIVERY", "soooo gooood"],
    *["Pad thai", "Crème brûlée", "Chicken tikka masala", "Spaghetti alla carbonara", "Phở bò"],
    *["Tacos al pastor", "Coq au vin", "Chile con carne", "Huevos rancheros", "Pasta e fagioli"],
    *["José García", "Nguyễn Văn An", "Le Pain Quotidien", "Häagen-Dazs", "Xiaomi Redmi Note 12"],
    "Great pico de gallo",
    "Amazing gnocchi, tiramisu, panna cotta",
    "Loved the boeuf bourguignon and the tarte tatin.",
    "The pollo a la brasa and arroz con leche were cold.",
    "Try the bún bò Huế or the bánh xèo.",
    "We had 小笼包 and 麻婆豆腐, both great.",
    "The борщ was cold.",
    "Our waiter Jean-François was très charmant.",
    "Stayed at Hôtel de la Paix, rue du Faubourg Saint-Honoré. Noisy.",
    "omg dis fone iz gr8 lol luv it",
    "Broken https://example.com/es/productos/zapatillas-de-deporte-para-mujer",
    "@el_restaurante_de_la_abuela #comidamexicana yum",
    "𝐆𝐫𝐞𝐚𝐭 𝐩𝐫𝐨𝐝𝐮𝐜𝐭, 𝐟𝐚𝐬𝐭 𝐝𝐞𝐥𝐢𝐯𝐞𝐫𝐲",
    "Ｇｒｅａｔ ｓｃｒｅｅｎ",
    "It didnâ€™t work â€“ donâ€™t buy",
    "Lone \ud83d surrogate and \x00 null",
]
