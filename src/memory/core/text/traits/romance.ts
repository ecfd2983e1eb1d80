import { anyOf, type Cues } from "./cues";

/** A few words, none of which denies. */
const GAP = "(?:(?!(?:no|nao|non|pas|plus|jamais|nunca|mai|aucune|ninguna|nenhuma)\\b)[\\w'-]+ ){0,3}?";
/** These languages deny with a word before the verb. */
const UNDENIED = "(?<!(?:no|nao|non|nunca) )";

const ES_RELATIVE = "(?:hij[oa]s?|mujer|marido|espos[oa]|pareja|novi[oa]|bebe)";
const ES_IS = `${UNDENIED}(?:soy|somos|mis? ${ES_RELATIVE} (?:es|son))`;
const ES_FOOD =
  "(?:carne|cerdo|pescado|mariscos?|lacteos|leche|gluten|lactosa|huevos?|frutos secos|alcohol|azucar|pollo)";
const ES_DIETER = "(?:vegan[oa]s?|vegetarian[oa]s?|pescetarian[oa]s?)";
const ES_VERB = `${anyOf(`responde, responda, contesta, escribe, habla, usa, utiliza, da, incluye, muestra, explica, pon, anade, evita, menciona, cita,
  trata, tutea, indica, manten, respondas, uses, utilices, incluyas, pongas, menciones, des, hables, escribas`)}(?:me)?`;
const ES_LASTING =
  "(?:siempre|nunca|a partir de (?:ahora|hoy)|de ahora en adelante|desde ahora|en adelante|en el futuro)";
const ES_LANGUAGE = "(?:espanol|castellano|ingles|frances|aleman|italiano|portugues|catalan)";

export const spanish: Cues = {
  common: [
    "soy|somos|nos|mude|tengo|vivo|vivimos|mis?|el|los|las|que|por|en|y|siempre|nunca|gracias|hola|llamo|llamame|como|gustan?|trabajo|ya|he|estoy|uso|una|vale|odio|prefiero|ahora|buen[oa]s|puedo|tomo|bebo|mejor|usted|tuteame|(?:habla|trata|responde|contesta)me|cobro|gano",
  ],
  courtesy: ["(?:(?:por favor|y|vale|oye|ah|bueno|mejor),? )+"],
  instruction: [
    `(?:^|, )(?:no )?(?:me )?${ES_VERB} (?:\\w+ ){0,5}${ES_LASTING}|^${ES_LASTING},? (?:no )?(?:me )?(?:${ES_VERB}|solo|quiero que)`,
    `quiero que (?:\\w+ ){0,2}${ES_LASTING}|^(?:cuando|siempre que|cada vez que|si) (?:te )?(?:pregunt[eo]|pid[ao])[^,]{0,60}, (?:siempre )?${ES_VERB}|prefiero (?:las )?respuestas|manten (?:tus|las) respuestas`,
  ],
  style: [
    `^(?:responde|contesta|habla)(?:me)? (?:\\w+ ){0,3}en ${ES_LANGUAGE}|^(?:vuelve al|otra vez en|de nuevo en) ${ES_LANGUAGE}|^en ${ES_LANGUAGE} (?:otra vez|de nuevo)|^(?:(?:puedes )?tutea(?:r)?me|(?:habla|trata)me de (?:tu|usted))|^(?:sin|no uses) emojis`,
  ],
  condition: ["(?:cuando|siempre que|cada vez que|si) (?:te )?(?:pregunt[eo]|pid[ao]|hable)"],
  oneOff: ["esta vez|(?:para|en) est[ea]|por ahora"],
  withdrawal: ["ya no (?:hace falta|necesitas|tienes que|quiero que)|^deja de|^olvida (?:lo|la|esa)"],
  allergy: [
    `${ES_IS} ${GAP}(?:alergic[oa]s?|intolerantes?|celiac[oa]s?)`,
    `${UNDENIED}(?:tengo|mi ${ES_RELATIVE} tiene) ${GAP}(?:alergias?|intolerancia|celiaquia)`,
  ],
  diet: [
    `${ES_IS} ${GAP}${ES_DIETER}|no (?:como|comemos|bebo|tomo|puedo (?:comer|tomar)) (?:ni |nada de )?${ES_FOOD}|sigo una dieta|solo como (?:halal|kosher)`,
  ],
  access: [
    `${ES_IS} (?:cieg[oa]|sord[oa]|daltonic[oa]|dislexic[oa])|${UNDENIED}(?:uso|utilizo|voy en|estoy en) (?:una? )?(?:silla de ruedas|lector de pantalla|audifonos)|tengo (?:movilidad reducida|baja vision|dislexia)`,
  ],
  name: [`${UNDENIED}me llamo|mi nombre es|llamame|puedes llamarme`],
  speaks: [`mi (?:lengua|idioma) (?:matern[oa]|nativ[oa])|hablo (?:\\w+ )?${ES_LANGUAGE}`],
  home: [
    `${UNDENIED}(?:vivo|vivimos|resido) ${GAP}en ([a-z]+)|(?:me (?:he mudado|mude)|nos (?:hemos mudado|mudamos)|acabo de mudarme) a`,
  ],
  work: [
    `(?<!(?:no|el|mi|un|de|del|al) )trabajo (?:como|de|(?:en|para) (?:una?|([a-z]+)))|${ES_IS} (?:enfermer[oa]|medic[oa]|profesora?|maestr[oa]|ingenier[oa]|abogad[oa]|estudiante|programadora?|desarrolladora?|disenadora?|arquitect[oa]|periodista|contable)`,
  ],
  allergyEnded: ["no soy (?:alergic[oa]|intolerante)|ya no tengo alergia"],
  dietEnded: [
    `no soy ${ES_DIETER}|(?:he vuelto|volvi|vuelvo) a comer|deje de ser ${ES_DIETER}|ahora (?:si )?como ${ES_FOOD}`,
  ],
  accessEnded: ["ya no (?:uso|necesito) (?:la )?silla de ruedas"],
  homeEnded: ["ya no vivo en"],
  workEnded: ["ya no trabajo|(?:deje|he dejado|perdi) (?:mi|el) trabajo|me (?:despidieron|han despedido)"],
  preference: ["me (?:gustan?|encantan?)|odio|prefiero|detesto|no soporto|evito|mi \\w+ (?:favorit|preferid)[oa]"],
  health: [
    "diagnostic\\w+|depresion|ansiedad|terapia|psiquiatra|medicacion|medicamentos?|pastillas|embaraz\\w+|aborto|antidepresivos?|vih",
  ],
  money: ["mi (?:sueldo|salario|hipoteca)|mis (?:ahorros|ingresos)|deudas?|(?:gano|cobro|debo) \\d+|bancarrota"],
  intimate: ["divorci\\w+|infiel|infidelidad|sexo|custodia|nos (?:separamos|hemos separado)"],
  legal: ["detenid[oa]|arrestad[oa]|antecedentes penales|juicio|carcel|condenad[oa]|sin papeles"],
  secret: ["(?:contrasena|clave|pin|numero de (?:cuenta|tarjeta)|dni)(?: [\\w-]+){0,4}?(?: es|(?=:))"],
  unreal: ["si(?!,)|supon\\w*|imagina\\w*|dijo|dice|escribio|quizas?|tal vez|ojala|traduce"],
  conjunction: ["pero|porque|ya que"],
  clause: [
    "(?:(?:y|pero) )?(?:yo|mis?|soy|tengo|vivo|trabajo|me|estoy|puedes|que|como|dame|no|tomo)|pero|porque|asi que",
  ],
  relative: [`(?<=mis? )${ES_RELATIVE}`],
  fiction: ["juego de rol|^imagina|finge|(?:traduc|corrig|escribio|texto|correo|mensaje)\\w*[^:]{0,60}(?=:)"],
  pleasantry: [
    "hola|buen[oa]s(?: dias| tardes| noches)?|(?:muchas |mil )?gracias|vale|si|claro|perfecto|genial|de acuerdo|muy bien|por favor|adios",
  ],
  request: ["^(?:puedes|escribe|explica(?:me)?|dame|dime|ayudame|recomiendame)"],
  telling: ["mis?|nuestr[oa]s?|soy|tengo|estoy|he"],
};

const FR_RELATIVE = "(?:fille|fils|enfants?|femme|mari|compagne|compagnon|conjointe?|copine|copain|bebe)";
const FR_IS = `(?:je suis|et suis|nous sommes|(?:ma|mon|mes|notre) ${FR_RELATIVE} (?:est|sont))`;
const FR_FOOD = "(?:viande|porc|poisson|fruits de mer|produits laitiers|lait|gluten|lactose|oeufs?|noix|alcool|sucre)";
const FR_DIETER = "(?:vegane?s?|vegetarien(?:ne)?s?|vegetalien(?:ne)?s?|pescetarien(?:ne)?)";
const FR_VERB = `${anyOf(`reponds, repondez, ecris, ecrivez, parlez?, utilisez?, donnez?, inclus, montrez?, expliquez?, mets, mettez, ajoutez?, evitez?,
  mentionnez?, citez?, indiquez?, tutoie, vouvoie, sois, soyez, fais, proposez?, precisez?`)}(?:-moi)?`;
const FR_LASTING = "(?:toujours|jamais|desormais|dorenavant|a partir (?:de maintenant|d'aujourd'hui)|a l'avenir)";
const FR_LANGUAGE = "(?:francais|anglais|espagnol|allemand|italien)";

export const french: Cues = {
  common: [
    "je|j|suis|est|et|les|des|pas|mon|ma|mes|moi|nous|toujours|jamais|merci|bonjour|salut|oui|desormais|dorenavant|reponds|plait|une|tu|vous|francais|anglais",
  ],
  courtesy: ["(?:(?:s'il (?:te|vous) plait|stp|et|bon|ok|au fait),? )+"],
  instruction: [
    `(?:^|, )(?:ne |n')?(?:me )?${FR_VERB} (?:[\\w']+ ){0,5}${FR_LASTING}|^${FR_LASTING},? (?:ne |n')?(?:me )?(?:${FR_VERB}|merci de|je veux que|pas d)`,
    `(?:je veux que|peux-tu|merci de) (?:\\w+ ){0,3}${FR_LASTING}|^(?:quand|lorsque|chaque fois que|si) je (?:te |vous )?(?:demande|pose)[^,]{0,60}, ${FR_VERB}|je prefere (?:les|des) reponses`,
  ],
  style: [
    `^(?:reponds|repondez|parlez?)(?:-moi)? (?:\\w+ ){0,3}${FR_LANGUAGE}|^(?:repasse|reviens|de nouveau|a nouveau) (?:en |au |a l')${FR_LANGUAGE}|^(?:tutoie|vouvoie)-moi|^(?:tu peux|vous pouvez) me (?:tutoyer|vouvoyer)|^pas d'emojis?`,
  ],
  condition: ["(?:quand|lorsque|chaque fois que|si) je"],
  oneOff: ["cette fois|(?:pour|dans) (?:ce|cet|cette)|pour l'instant"],
  withdrawal: ["plus (?:besoin|la peine) d\\w?|^arretez? d\\w?|^oubliez? (?:ce|la|cette)"],
  allergy: [
    `${FR_IS} ${GAP}(?:allergiques?|intolerante?s?|coeliaque)`,
    `(?:j'ai|(?:ma|mon) ${FR_RELATIVE} a) ${GAP}(?:allergies?|intolerance|maladie coeliaque)`,
  ],
  diet: [
    `${FR_IS} ${GAP}${FR_DIETER}|je (?:ne )?(?:mange|bois|peux pas manger) (?:pas |jamais |plus )?(?:de |d')${FR_FOOD}|je mange (?:halal|casher|sans \\w+)`,
  ],
  access: [
    `${FR_IS} (?:aveugle|sourde?|malvoyante?|malentendante?|daltonien(?:ne)?|dyslexique|en fauteuil)|(?:j'utilise|je me deplace en) (?:un )?(?:fauteuil roulant|lecteur d'ecran)`,
  ],
  name: ["je m'appelle|mon (?:pre)?nom est|appel(?:le|ez)-moi"],
  speaks: [`ma langue maternelle|je (?:ne )?parle (?:\\w+ )?${FR_LANGUAGE}`],
  home: [
    `(?:j'habite|je vis|nous (?:habitons|vivons)|on habite) ${GAP}(?:a|en|au|aux|pres de) ([a-z]+)|j'habite ([a-z]+)|(?:j'ai|nous avons|on a|je viens de) (?:demenage|emmenage)r? (?:a|en|au)`,
  ],
  work: [
    `je travaille ${GAP}(?:comme|chez|en tant que|dans une?)|${FR_IS} (?:infirmiere?|medecin|professeure?|enseignante?|ingenieure?|avocate?|etudiante?|developpeu(?:r|se)|architecte|journaliste|comptable|retraitee?)`,
  ],
  allergyEnded: ["je (?:ne )?suis (?:plus|pas) (?:allergique|intolerante?)"],
  dietEnded: [
    `je (?:ne )?suis (?:plus|pas) ${FR_DIETER}|je remange|je mange (?:a|de) nouveau|j'ai recommence a manger`,
  ],
  accessEnded: ["je ne suis plus en fauteuil"],
  homeEnded: ["je (?:n'habite|ne vis) plus"],
  workEnded: ["je ne travaille plus|j'ai (?:demissionne|ete licenciee?|quitte mon (?:travail|emploi|poste))"],
  preference: ["j'(?:aime|adore|evite)|je (?:n'aime|deteste|prefere|ne supporte)|(?:mon|ma) \\w+ preferee?"],
  health: [
    "diagnosti\\w+|anxiete|therapie|psychiatre|medicaments?|enceinte|grossesse|fausse couche|avortement|antidepresseurs?|vih",
  ],
  money: [
    "mon (?:salaire|credit|decouvert)|mes (?:revenus|economies)|dettes?|je (?:gagne|dois) \\d+|surendett\\w+|faillite",
  ],
  intimate: ["m'a trompee?|infidel\\w+|sexe|rupture|nous (?:nous )?separons|garde des enfants"],
  legal: ["casier judiciaire|garde a vue|proces|condamnee?|en prison|sans papiers"],
  secret: [
    "(?:mot de passe|code (?:pin|secret|wifi|d'acces|de la porte)|digicode|numero de (?:compte|carte))(?: [\\w'-]+){0,4}?(?: est|, c'est|(?= ?:))",
  ],
  unreal: ["si|suppos\\w+|imagin\\w+|dit|ecrit|peut-etre|traduis"],
  conjunction: ["mais|parce que|car|puisque"],
  clause: ["(?:(?:et|mais) )?(?:je|j|nous|on|mon|ma|mes|c'est|tu|peux|que|quel\\w*|comment|donne)|mais|parce|car|donc"],
  relative: [`(?<=(?:ma|mon|mes|notre) )${FR_RELATIVE}`],
  fiction: [
    "jeu de role|^imagin\\w+|fais semblant|(?:tradui|corrig|ecrit|texte|mail|message)\\w*(?:[^:]{0,60}\\w)?(?= ?:)",
  ],
  pleasantry: [
    "bonjour|bonsoir|salut|merci(?: beaucoup| bien)?|oui|non|d'accord|parfait|genial|tres bien|s'il (?:te|vous) plait|au revoir",
  ],
  request: ["^(?:peux-tu|pouvez-vous|ecris|explique|donne|dis-moi|aide|propose)"],
  telling: ["mon|ma|mes|notre|je suis|j'ai"],
};

const PT_RELATIVE = "(?:filh[oa]s?|mulher|marido|espos[oa]|namorad[oa]|bebe)";
const PT_IS = `${UNDENIED}(?:sou|somos|(?:meu|minha)s? ${PT_RELATIVE} (?:e|sao))`;
const PT_FOOD =
  "(?:carne|porco|peixe|marisco|frutos do mar|laticinios|leite|gluten|lactose|ovos?|alcool|acucar|frango)";
const PT_DIETER = "(?:vegan[oa]?s?|vegetarian[oa]s?|pescetarian[oa]s?)";
const PT_VERB =
  "(?:respond[ae]|escrev[ae]|fal[ae]|us[ae]|utiliz[ae]|inclua|mostr[ae]|explique|coloque|evit[ae]|mencione|cite|indique|mantenha|seja|me de|da-me|de-me)(?:-me)?";
const PT_LASTING =
  "(?:sempre|nunca|a partir de (?:agora|hoje)|de agora em diante|daqui (?:pra|para a|para|em) (?:frente|diante))";
const PT_LANGUAGE = "(?:portugues|ingles|espanhol|frances|alemao)";

export const portuguese: Cues = {
  common: [
    "eu|sou|tenho|moro|meu|minha|nao|em|uma?|voce|sempre|nunca|obrigad[oa]|ola|oi|chamo|chame|gosto|trabalho|agora|voltei|mudei|adoro|odeio|prefiro|estou|uso|bom",
  ],
  courtesy: ["(?:(?:por favor|e|ok|ah|olha),? )+"],
  instruction: [
    `(?:^|, )(?:nao )?(?:me )?${PT_VERB} (?:\\w+ ){0,5}${PT_LASTING}|^${PT_LASTING},? (?:nao )?(?:me )?(?:${PT_VERB}|so|quero que)`,
    `quero que (?:\\w+ ){0,2}${PT_LASTING}|^(?:quando|sempre que|se) eu (?:te )?(?:perguntar|pedir)[^,]{0,60}, (?:sempre )?${PT_VERB}|prefiro respostas|mantenha (?:as|suas) respostas`,
  ],
  style: [
    `^(?:respond[ae]|fal[ae])(?:-me)? (?:\\w+ ){0,3}em ${PT_LANGUAGE}|^volt[ae] (?:ao|para o) ${PT_LANGUAGE}|^em ${PT_LANGUAGE} (?:de novo|novamente|outra vez)|^(?:sem|nao use) emojis`,
  ],
  condition: ["(?:quando|sempre que|se) eu"],
  oneOff: ["desta vez|dessa vez|nest[ea]|para est[ea]|por agora"],
  withdrawal: ["nao precisa mais|ja nao precisas?|^par[ae] de|^esquec[ae] (?:o|a|essa)"],
  allergy: [
    `${PT_IS} ${GAP}(?:alergic[oa]s?|intolerantes?|celiac[oa]s?)`,
    `${UNDENIED}(?:tenho|(?:meu|minha) ${PT_RELATIVE} tem) ${GAP}(?:alergias?|intolerancia|doenca celiaca)`,
  ],
  diet: [`${PT_IS} ${GAP}${PT_DIETER}|nao (?:como|comemos|bebo|posso comer) (?:mais )?${PT_FOOD}|sigo uma dieta`],
  access: [
    `${PT_IS} (?:ceg[oa]|surd[oa]|daltonic[oa]|dislexic[oa]|cadeirante)|${UNDENIED}(?:uso|utilizo|ando de) (?:uma? )?(?:cadeira de rodas|leitor de (?:tela|ecra))`,
  ],
  name: [`${UNDENIED}me chamo|chamo-me|meu nome e|me chame de|pode me chamar de`],
  speaks: [`minha lingua (?:materna|nativa)|falo (?:\\w+ )?${PT_LANGUAGE}`],
  home: [
    `${UNDENIED}(?:moro|moramos|vivo|vivemos) ${GAP}(?:em|no|na) ([a-z]+)|(?:me mudei|mudei-me|nos mudamos|mudamo-nos) (?:para|pra)`,
  ],
  work: [
    `(?<!(?:nao|o|meu|um|de|do|no) )trabalho (?:como|numa?|(?:em|na|no|para) (?:uma?|([a-z]+)))|${PT_IS} (?:enfermeir[oa]|medic[oa]|professora?|engenheir[oa]|advogad[oa]|estudante|programadora?|desenvolvedora?|designer|arquitet[oa]|jornalista)`,
  ],
  allergyEnded: ["nao sou (?:mais )?(?:alergic[oa]|intolerante)|nao tenho mais alergia"],
  dietEnded: [`nao sou (?:mais )?${PT_DIETER}|voltei a comer|deixei de ser ${PT_DIETER}`],
  accessEnded: ["(?:ja nao uso|nao uso mais) cadeira de rodas"],
  homeEnded: ["nao moro mais|ja nao (?:moro|vivo)"],
  workEnded: ["nao trabalho mais|ja nao trabalho|pedi demissao|fui (?:demitid|despedid)[oa]"],
  preference: [
    "gosto (?:muito )?d[eoa]s?|adoro|odeio|prefiro|detesto|evito|(?:meu|minha) \\w+ (?:favorit|preferid)[oa]",
  ],
  health: [
    "diagnostic\\w+|depressao|ansiedade|terapia|psiquiatra|remedios?|medicacao|gravida|gravidez|aborto|cancro|antidepressivos?",
  ],
  money: ["meu (?:salario|ordenado)|minhas? (?:renda|poupancas?)|dividas?|(?:ganho|devo) (?:r\\$ ?)?\\d+|falencia"],
  intimate: ["divorci\\w+|traicao|me traiu|sexo|nos separamos"],
  legal: ["fui pres[oa]|antecedentes criminais|processad[oa]|condenad[oa]|prisao"],
  secret: ["(?:senha|palavra-passe|pin|cpf|numero d[oa] (?:conta|cartao))(?: [\\w-]+){0,4}?(?: e|(?=:))"],
  unreal: ["se|supon\\w+|imagin\\w+|disse|diz|escreveu|talvez|traduz\\w*"],
  conjunction: ["mas|porque|pois|ja que"],
  clause: [
    "(?:(?:e|mas) )?(?:eu|meu|minha|sou|tenho|moro|trabalho|estou|pode|voce|qual|como|nao|tomo)|mas|porque|entao",
  ],
  relative: [`(?<=(?:meu|minha)s? )${PT_RELATIVE}`],
  fiction: ["^imagin\\w+|finja|faz de conta|(?:traduz|corrij|escreveu|texto|mail|mensagem)\\w*[^:]{0,60}(?=:)"],
  pleasantry: [
    "ola|oi|bom dia|boa (?:tarde|noite)|(?:muito )?obrigad[oa]|valeu|sim|nao|certo|perfeito|otimo|por favor|tchau",
  ],
  request: ["^(?:pode|escreva|explique|me (?:de|diga|ajude)|sugira)"],
  telling: ["meus?|minhas?|noss[oa]s?|sou|tenho|estou"],
};

const IT_RELATIVE = "(?:figli[oa]?|moglie|marito|compagn[oa]|ragazz[oa]|bambin[oa])";
const IT_IS = `${UNDENIED}(?:sono|siamo|mi[oa] ${IT_RELATIVE} e)`;
const IT_FOOD = "(?:carne|maiale|pesce|frutti di mare|latticini|latte|glutine|lattosio|uova|alcol(?:ici)?|zucchero)";
const IT_DIETER = "(?:vegan[oa]|vegetarian[oa]|pescetarian[oa])";
const IT_VERB =
  "(?:rispondi|scrivi|parla|usa|utilizza|dam|includi|mostra|spiega|metti|aggiungi|evita|cita|indica|sii|usare|mettere|rispondere|includere)(?:mi)?";
const IT_LASTING = "(?:sempre|mai|d'ora in (?:poi|avanti)|da (?:ora|adesso|oggi)(?: in poi)?|in futuro)";
const IT_LANGUAGE = "(?:italiano|inglese|francese|spagnolo|tedesco)";

export const italian: Cues = {
  common: [
    "sono|ho|il|che|non|mi[oa]?|di|per|sempre|mai|grazie|ciao|vivo|abito|lavoro|chiamami|rispondi(?:mi)?|ora|siamo|odio|adoro|preferisco|uso|buongiorno|italiano",
  ],
  courtesy: ["(?:(?:per favore|per piacere|e|ok|ah|senti),? )+"],
  instruction: [
    `(?:^|, )(?:non )?${IT_VERB} (?:\\w+ ){0,5}${IT_LASTING}|^${IT_LASTING},? (?:non )?(?:${IT_VERB}|solo|voglio che)`,
    `voglio che (?:\\w+ ){0,3}${IT_LASTING}|^(?:quando|ogni volta che|se) (?:ti )?chiedo[^,]{0,60}, ${IT_VERB}|preferisco (?:le )?risposte`,
  ],
  style: [
    `^(?:rispondi|parla)(?:mi)? (?:\\w+ ){0,3}in ${IT_LANGUAGE}|^(?:torna all'|di nuovo in )${IT_LANGUAGE}|^dammi del tu|^niente emoji`,
  ],
  condition: ["(?:quando|ogni volta che|se) (?:ti )?chiedo"],
  oneOff: ["questa volta|stavolta|(?:per|in) quest[oa]|per ora"],
  withdrawal: ["non (?:serve|devi) piu|^smetti(?:la)? di|^dimentica (?:quello|la|cio)"],
  allergy: [
    `${IT_IS} ${GAP}(?:allergic[oa]|intollerante|celiac[oa])`,
    `${UNDENIED}(?:ho|mi[oa] ${IT_RELATIVE} ha) ${GAP}(?:un'|l')?(?:allergi[ae]|intolleranza|celiachia)`,
  ],
  diet: [
    `${IT_IS} ${GAP}${IT_DIETER}|non (?:mangio|mangiamo|bevo|posso mangiare) (?:piu |la |il )?${IT_FOOD}|seguo una dieta`,
  ],
  access: [
    `${IT_IS} (?:ciec[oa]|sord[oa]|ipovedente|non vedente|daltonic[oa]|dislessic[oa]|in (?:sedia a rotelle|carrozzina))|${UNDENIED}uso (?:una |la |uno )?(?:sedia a rotelle|carrozzina|screen reader)`,
  ],
  name: [`${UNDENIED}mi chiamo|il mio nome e|chiamami|puoi chiamarmi`],
  speaks: [`la mia lingua madre|sono madrelingua|parlo (?:\\w+ )?${IT_LANGUAGE}`],
  home: [
    `${UNDENIED}(?:vivo|abito|viviamo|abitiamo) ${GAP}(?:a|ad|in) ([a-z]+)|(?:mi sono|ci siamo) (?:appena )?trasferit[oaie] (?:a|ad|in)`,
  ],
  work: [
    `(?<!(?:non|il|mio|un|di|del|al) )lavoro (?:come|presso|(?:in|per|da) (?:una?|([a-z]+)))|(?:${IT_IS}|faccio) (?:una? |un'|il |la |l')?(?:infermier[ea]|medico|insegnante|ingegnere|avvocat[oa]|student(?:e|essa)|programmat(?:ore|rice)|sviluppat(?:ore|rice)|architett[oa]|giornalista)`,
  ],
  allergyEnded: ["non sono (?:piu )?(?:allergic[oa]|intollerante)"],
  dietEnded: [`non sono (?:piu )?${IT_DIETER}|ho ricominciato a mangiare|mangio di nuovo`],
  accessEnded: ["non uso piu la (?:sedia a rotelle|carrozzina)"],
  homeEnded: ["non (?:vivo|abito) piu"],
  workEnded: ["non lavoro piu|mi sono (?:licenziat|dimess)[oa]|sono stat[oa] licenziat[oa]"],
  preference: ["mi piac(?:e|ciono)|adoro|odio|preferisco|detesto|non sopporto|evito|mi[oa] \\w+ preferit[oa]"],
  health: [
    "diagnos\\w+|depressione|ansia|terapia|psichiatra|farmac[oi]|incinta|gravidanza|aborto|cancro|tumore|antidepressiv[oi]",
  ],
  money: ["mio (?:stipendio|mutuo|reddito)|miei risparmi|debit[oi]|guadagno \\d+|bancarotta"],
  intimate: ["divorzi\\w+|tradit[oa]|tradimento|sesso|ci siamo (?:lasciati|separati)"],
  legal: ["arrestat[oa]|precedenti penali|condannat[oa]|carcere|denunciat[oa]"],
  secret: [
    "(?:password|pin|codice (?:segreto|fiscale|di accesso)|numero di (?:conto|carta))(?: [\\w'-]+){0,4}?(?: e|(?=:))",
  ],
  unreal: ["se|suppon\\w+|immagin\\w+|detto|dice|scritto|forse|magari|traduci"],
  conjunction: ["ma|perche|dato che|visto che"],
  clause: [
    "(?:(?:e|ma) )?(?:io|mi[oa]?|(?:il|la) mi[oa]|sono|ho|vivo|abito|lavoro|puoi|cosa|come|non|prendo)|ma|perche|quindi",
  ],
  relative: [`(?<=mi[oa] )${IT_RELATIVE}`],
  fiction: ["gioco di ruolo|^immagin\\w+|fai finta|(?:traduc|corregg|scritto|testo|mail|messaggio)\\w*[^:]{0,60}(?=:)"],
  pleasantry: ["ciao|buongiorno|buonasera|grazie(?: mille)?|si|va bene|perfetto|ottimo|certo|per favore"],
  request: ["^(?:puoi|scrivi|spiega(?:mi)?|dammi|dimmi|aiutami|consigliami)"],
  telling: ["mi[oae]|miei|nostr[oa]|sono|ho"],
};
